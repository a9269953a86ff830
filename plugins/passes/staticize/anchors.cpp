#include "anchors.hpp"

#include <hame/base/text.hpp>

#include "joins.hpp"
#include "particulars.hpp"
#include "search.hpp"

namespace hame::staticize {
namespace {

constexpr size_t anchoring_walks = 4;

std::vector<Place> scalars_of(Value arguments) {
  constexpr size_t most = 8;
  auto scalars =
      places_in({}, arguments, [](Value value) { return value.is_string() || value.is_number(); });
  std::erase_if(scalars, [](const Place& place) { return !place.is_addressable; });
  scalars.resize(std::min(scalars.size(), most));
  return scalars;
}

bool holds_in_text(Value argument, Value field) {
  return argument.is_string() && field.text().size() > 1 &&
         has_token(argument.text(), field.text());
}

bool is_named_by(Value argument, Value field) {
  return field == argument || holds_in_text(argument, field);
}

// One walk's next call of a tool, and the list as that walk sees it.
struct Sample {
  Value arguments;
  Value rows;
  const Blackboard* board;
};

std::set<Anchor> candidates_in(std::span<const Sample> samples) {
  std::set<Anchor> candidates;
  for (const Sample& sample : samples.first(std::min(samples.size(), anchoring_walks))) {
    for (const Place& argument : scalars_of(sample.arguments)) {
      for (const Place& place : places_in(
               {}, sample.rows, [&](Value field) { return is_named_by(argument.value, field); })) {
        if (!place.path.steps.empty() && place.path.steps[0].type != Step::Type::each_key) {
          candidates.insert({argument.path.steps,
                             generalized(std::span(place.path.steps).subspan(1)),
                             !(place.value == argument.value)});
        }
      }
    }
  }
  return candidates;
}

}  // namespace

bool Anchor::matches(Value arguments, Value row, const Blackboard& board) const {
  const Value given = follow(arguments, argument, board);
  const Value held = follow(row, field, board);
  const auto is_match = [&](Value value) {
    return is_in_text ? holds_in_text(given, value) : given && value == given;
  };
  return std::ranges::any_of(field, &Step::is_wildcard)
             ? std::ranges::any_of(held.items(), is_match)
             : is_match(held);
}

std::optional<Purpose> Anchor::as_purpose(const Draft& draft, ValueId tool,
                                          const Path& list) const {
  if (is_in_text || argument.size() != 1 || std::ranges::any_of(field, &Step::is_wildcard)) {
    return std::nullopt;
  }
  return Purpose{Purpose::Type::rows, draft.tool_name(tool), last_name(draft, {no_slot, argument}),
                 ref(list), field};
}

const Anchor* Anchors::of(ValueId tool) {
  const auto [entry, is_new] = known_.try_emplace(tool);
  std::optional<Anchor>& anchor = entry->second;
  if (is_new) {
    anchor = find(tool);
  }
  return anchor ? &*anchor : nullptr;
}

std::optional<Anchor> Anchors::find(ValueId tool) const {
  constexpr size_t most_samples = 32;
  std::vector<Sample> samples;
  for (auto walk = walks_.begin(); walk != walks_.end() && samples.size() < most_samples; ++walk) {
    const auto calls =
        draft_.corpus.calls.subspan((*walk)->at, std::min((*walk)->end - (*walk)->at, lookahead));
    const auto call = std::ranges::find(calls, tool, &Call::tool);
    const Value rows = resolve(list_, (*walk)->board).decoded();
    if (call != calls.end() && rows.size() > 0) {
      samples.push_back({draft_.values[call->arguments], rows, &(*walk)->board});
    }
  }
  std::optional<Anchor> best;
  std::tuple<bool, size_t, ptrdiff_t, bool> best_rank;
  for (Anchor anchor : candidates_in(samples)) {
    size_t matched = 0;
    ptrdiff_t rows_named = 0;
    size_t like_ids = 0;
    for (const Sample& sample : samples) {
      const auto named = std::ranges::count_if(sample.rows.items(), [&](Value row) {
        return anchor.matches(sample.arguments, row, *sample.board);
      });
      const Value given = follow(sample.arguments, anchor.argument, *sample.board);
      matched += named > 0 ? 1 : 0;
      rows_named += static_cast<ptrdiff_t>(named);
      like_ids += named == 1 && (given.is_string() || is_identifying(given)) ? 1 : 0;
    }
    anchor.is_distinctive = matched > 0 && 10 * like_ids >= 8 * matched;
    // The tool may also be called elsewhere, so an id need not match every time.
    const bool is_anchor =
        anchor.is_distinctive ? 2 * matched > samples.size() : matched == samples.size();
    if (const auto rank =
            std::tuple(anchor.is_distinctive, matched, -rows_named, !anchor.is_in_text);
        is_anchor && (!best || rank > best_rank)) {
      best = anchor;
      best_rank = rank;
    }
  }
  return best;
}

std::vector<std::pair<Path, ValueId>> lists_named_by(const Draft& draft, const Walks& walks) {
  constexpr size_t most_lists = 6;
  std::vector<std::pair<Path, ValueId>> lists;
  for (uint32_t skipped = 0; skipped < 2 && lists.empty(); ++skipped) {
    for (const Walk* walk : walks | std::views::take(anchoring_walks)) {
      if (walk->at + skipped >= walk->end) {
        continue;
      }
      const Call& call = draft.call(walk->at + skipped);
      auto arguments = scalars_of(draft.values[call.arguments]);
      std::ranges::stable_partition(
          arguments, [](const Place& argument) { return is_identifying(argument.value); });
      for (const Place& argument : arguments) {
        Slot oldest = 0;  // what the row of a loop around accounts for, no older list needs to
        for (const Place& place : places_of(
                 draft, *walk, [&](Value field) { return is_named_by(argument.value, field); })) {
          if (std::ranges::contains(draft.rows, place.path.root)) {
            oldest = std::max(oldest, place.path.root);
          }
          const auto position = std::ranges::find_if(place.path.steps, is_position);
          if (position == place.path.steps.end() || place.path.root < oldest) {
            continue;
          }
          const bool over_keys = position->type == Step::Type::each_key;
          const std::pair found{
              Path{place.path.root, {place.path.steps.begin(), position + (over_keys ? 1 : 0)}},
              call.tool};
          const auto is_over_it = [&](Slot row) {
            return draft.list_of_row.contains(row) && draft.list_of_row.at(row) == found.first;
          };
          if (lists.size() < most_lists && !std::ranges::contains(lists, found) &&
              std::ranges::none_of(draft.rows, is_over_it)) {
            lists.push_back(found);
          }
        }
      }
    }
  }
  return lists;
}

}  // namespace hame::staticize
