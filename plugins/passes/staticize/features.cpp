#include "features.hpp"

#include <cmath>

#include "pairs.hpp"
#include "survey.hpp"

namespace hame::staticize {
namespace {

std::vector<bool> flipped(std::vector<bool> truth) {
  truth.flip();
  return truth;
}

// Keeps the cheapest of the features that divide the rows alike. The more that are left to choose
// from, the likelier it is that one fits by chance, and the more each costs.
template <class Feature, class Division>
void settle(std::vector<Feature>& features, Division division_of) {
  std::ranges::stable_sort(features, {}, &Feature::cost);
  std::set<decltype(division_of(features.front()))> seen;
  std::erase_if(features,
                [&](const Feature& feature) { return !seen.insert(division_of(feature)).second; });
  for (Feature& feature : features) {
    feature.cost += std::log2(features.size());
  }
}

Features settled(Survey all, Walks rows) {
  settle(all.tests,
         [](const Test& test) { return test.truth[0] ? test.truth : flipped(test.truth); });
  settle(all.categories, [](const Category& category) { return category.codes; });
  settle(all.quantities, [](const Column& column) {
    std::vector<ValueId> ids(column.cells.size());
    std::ranges::transform(column.cells, ids.begin(), &Value::identity);
    return ids;
  });
  return {std::move(rows), std::move(all.tests), std::move(all.categories),
          std::move(all.quantities)};
}

// Which inferred inputs an episode has is only known afterwards, from what it went on to do.
bool is_hindsight(const Draft& draft, Slot slot, const Walks& rows) {
  const auto input = std::ranges::find(draft.procedure.inputs, slot, &Input::slot);
  if (input == draft.procedure.inputs.end() || input->tool.empty()) {
    return false;
  }
  const uint32_t first = rows[0]->episode->first_call;
  const auto earlier = draft.corpus.calls.subspan(first, rows[0]->at - first);
  return std::ranges::contains(cells_of(slot, rows), Value()) ||
         !std::ranges::contains(earlier, draft.values.string(input->tool).id(), &Call::tool);
}

void add_errors(Slot slot, const std::set<std::string>& classes, const Walks& rows, Survey& all) {
  std::vector<Expression> conditions{{Op::exists, {ref(slot)}}};
  for (const std::string& words : classes) {
    conditions.push_back(
        {Op::mentions, {ref(slot), constant(rows[0]->board.values().string(words))}});
  }
  for (const Expression& condition : conditions) {
    const auto is_true = [&](size_t row) { return holds(condition, rows[row]->board); };
    all.add_test({condition, truth_of(rows.size(), is_true), 0});
  }
}

}  // namespace

Features tabulate(const Draft& draft, Walks rows) {
  constexpr size_t most_scalars = 400;
  Survey all;
  std::vector<std::shared_ptr<const Survey>> parts;
  Comparables comparables;
  for (const Slot slot : draft.visible()) {
    if (const auto classes = draft.error_classes.find(slot);
        classes != draft.error_classes.end()) {
      add_errors(slot, classes->second, rows, all);
    } else if (slot != draft.request && comparables.scalars.size() < most_scalars &&
               !is_hindsight(draft, slot, rows)) {
      const Survey& part = *parts.emplace_back(
          draft.surveys->of_fields(slot, rows, most_scalars - comparables.scalars.size()));
      all.tests.append_range(part.tests);
      all.categories.append_range(part.categories);
      all.quantities.append_range(part.quantities);
      comparables.scalars.append_range(part.scalars);
      comparables.sets.append_range(part.sets);
    }
  }
  for (Test& test : compare_pairs(draft, comparables)) {
    all.add_test(std::move(test));
  }
  return settled(std::move(all), std::move(rows));
}

Features tabulate_request(const Draft& draft, Walks rows) {
  Survey words = survey_words(draft.request, rows);
  return settled(std::move(words), std::move(rows));
}

}  // namespace hame::staticize
