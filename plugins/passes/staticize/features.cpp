#include "features.hpp"

#include <array>
#include <cmath>
#include <unordered_set>
#include <utility>

#include <boost/unordered/unordered_flat_map.hpp>

#include <hame/base/text.hpp>

#include "pairs.hpp"
#include "particulars.hpp"
#include "search.hpp"
#include "sets.hpp"

namespace hame::staticize {
namespace {

using Cells = std::vector<Value>;

constexpr size_t deepest = 5;
constexpr size_t most_scalars = 400;
constexpr size_t most_keys = 64;
constexpr size_t most_members = 48;
constexpr size_t longest_category = 80;
constexpr size_t rarest_listed = 50;  // one row in so many

// What each kind of condition costs, in bits, before it is picked from its kind.
constexpr double step_cost = 0.05;
constexpr double absent_cost = 4;
constexpr double first_item_cost = 3;
constexpr double number_cost = 2;
constexpr double numeric_category_cost = 4;

template <class Make>
Cells map_cells(const Cells& cells, Make make) {
  Cells made(cells.size());
  std::ranges::transform(cells, made.begin(), make);
  return made;
}

bool varies(const Cells& cells) {
  return std::ranges::adjacent_find(cells, std::not_equal_to()) != cells.end();
}

bool is_one_short_line(std::string_view text) {
  return text.size() <= longest_category && !text.contains('\n');
}

bool is_sentence(Value cell) {
  return cell.is_string() && std::ranges::count(cell.text(), ' ') >= 3;
}

// The lines, clauses and table cells of a tool's text.
void list_fragments(Value text, std::vector<Value>& fragments) {
  for (const std::string_view piece : split(text.text().substr(0, 4096), "\n|;,.()")) {
    if (const std::string_view fragment = trim(piece);
        fragment.size() > 1 && fragment.size() <= longest_category) {
      fragments.push_back(text.values().string(fragment));
    }
  }
}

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

class Tabulator {
 public:
  Tabulator(const Draft& draft, Walks rows)
      : draft_(draft), make_(draft.values), features_{std::move(rows)} {}

  Features of_variables() && {
    for (const Slot slot : draft_.visible()) {
      const auto classes = draft_.error_classes.find(slot);
      // Which inferred inputs an episode has is only known afterwards, from what it went on to do.
      const Cells cells = cells_of(slot);
      const auto input = std::ranges::find(draft_.procedure.inputs, slot, &Input::slot);
      const bool is_hindsight =
          input != draft_.procedure.inputs.end() && !input->tool.empty() &&
          (std::ranges::contains(cells, Value()) || !has_called(*features_.rows[0], input->tool));
      if (classes != draft_.error_classes.end()) {
        add_errors(slot, classes->second);
      } else if (slot != draft_.request && !is_hindsight) {
        explore({slot}, cells, 0);
      }
    }
    for (Test& test : compare_pairs(draft_, scalars_, sets_)) {
      add_test(std::move(test.condition), std::move(test.truth), test.cost);
    }
    return finish();
  }

  Features of_request() && {
    const auto list_words = [&](Value text, std::vector<Value>& words) {
      for (const auto& word : words_of(text.text())) {
        words.push_back(make_.string(word));
      }
    };
    add_members(sets_of(ref(draft_.request), cells_of(draft_.request), 0, list_words),
                8 * most_members);
    return finish();
  }

 private:
  bool has_called(const Walk& walk, const std::string& tool) const {
    const auto earlier =
        draft_.corpus.calls.subspan(walk.episode->first_call, walk.at - walk.episode->first_call);
    return std::ranges::find(earlier, make_.string(tool).id(), &Call::tool) != earlier.end();
  }

  Cells cells_of(Slot slot) const {
    Cells cells;
    for (const Walk* row : features_.rows) {
      cells.push_back(row->board[slot]);
    }
    return cells;
  }

  template <class Truth>
  std::vector<bool> truth_of(Truth is_true) const {
    std::vector<bool> truth(features_.rows.size());
    for (size_t row = 0; row < truth.size(); ++row) {
      truth[row] = is_true(row);
    }
    return truth;
  }

  void add_test(Expression condition, std::vector<bool> truth, double cost) {
    if (std::ranges::adjacent_find(truth, std::not_equal_to()) != truth.end()) {
      features_.tests.push_back({std::move(condition), std::move(truth), cost});
    }
  }

  void add_errors(Slot slot, const std::set<std::string>& classes) {
    std::vector<Expression> conditions{{Op::exists, {ref(slot)}}};
    for (const std::string& words : classes) {
      conditions.push_back({Op::mentions, {ref(slot), constant(make_.string(words))}});
    }
    for (const Expression& condition : conditions) {
      add_test(condition,
               truth_of([&](size_t row) { return holds(condition, features_.rows[row]->board); }),
               0);
    }
  }

  void explore(const Path& path, Cells cells, double cost) {
    if (scalars_.size() >= most_scalars || std::ranges::none_of(cells, &Value::id)) {
      return;
    }
    const bool is_in_first_item = std::ranges::any_of(path.steps, is_position);
    if (is_in_first_item && path.steps.size() > 1 && !is_position(path.steps.back()) &&
        !is_position(path.steps.end()[-2])) {
      return;
    }
    size_t present = 0;
    bool has_null = false;
    bool has_container = false;
    for (Value& cell : cells) {
      cell = cell.decoded();
      present += cell ? 1 : 0;
      has_null = has_null || cell.is_null();
      has_container = has_container || cell.is_container();
    }
    if (has_null) {
      add_test({Op::neq, {ref(path), constant(make_.null())}},
               truth_of([&](size_t row) { return cells[row] && !cells[row].is_null(); }), cost);
    } else if (present < cells.size()) {
      add_test({Op::exists, {ref(path)}},
               truth_of([&](size_t row) { return static_cast<bool>(cells[row]); }),
               cost + step_cost);
    }
    // What lies inside something that is often absent mostly repeats whether it is there.
    if (present * rarest_listed < cells.size()) {
      return;
    }
    cost += present < cells.size() && path.steps.empty() ? absent_cost : 0;
    if (!has_container) {
      add_scalar(ref(path), cells, cost);
    } else if (path.steps.size() < deepest) {
      const auto is_list = [](Value cell) {
        return cell.is_array() ||
               (cell.is_object() && cell.size() > 0 && is_data_key(cell.key_at(0).text()));
      };
      if (!is_in_first_item && std::ranges::any_of(cells, is_list)) {
        explore_list(path, cells, cost);
      }
      for (const Value key : fields_of(cells)) {
        explore(path / Step::key(key), map_cells(cells, [&](Value cell) { return cell[key]; }),
                cost + step_cost);
      }
    }
  }

  static std::vector<Value> fields_of(const Cells& cells) {
    std::vector<Value> keys;
    std::unordered_set<ValueId> seen;
    std::array<ValueId, most_keys>
        latest{};  // at each place, since rows mostly have the same keys
    for (const Value cell : cells) {
      for (size_t i = 0; cell.is_object() && i < std::min(cell.size(), most_keys); ++i) {
        const Value key = cell.key_at(i);
        if (std::exchange(latest[i], key.id()) != key.id() && seen.insert(key.id()).second &&
            keys.size() < most_keys && !is_data_key(key.text())) {
          keys.push_back(key);
        }
      }
    }
    return keys;
  }

  void explore_list(const Path& path, const Cells& cells, double cost) {
    if (!varies(cells)) {
      return;
    }
    const Expression count{Op::count, {ref(path)}};
    add_test({Op::gt, {count, constant(make_.number(0))}},
             truth_of([&](size_t row) { return cells[row].size() > 0; }), cost);
    add_scalar(count,
               map_cells(cells,
                         [&](Value cell) {
                           return cell.is_container() ? make_.number(cell.size()) : Value();
                         }),
               cost + step_cost);
    const Path each = path / Step{Step::Type::each};
    const auto project = [&](const Path& projection, const auto& part_of) {
      const auto list = [&](Value cell, std::vector<Value>& parts) {
        for (const Value item : cell.items()) {
          if (const Value part = part_of(item)) {
            parts.push_back(part);
          }
        }
      };
      add_members(sets_.emplace_back(sets_of(ref(projection), cells, cost, list)), most_members);
    };
    project(each, std::identity());
    for (const Value key : fields_of(map_cells(cells, [](Value cell) { return cell.at(0); }))) {
      project(each / Step::key(key), [&](Value item) { return item.decoded()[key]; });
    }
    explore(path / Step::index(0),
            map_cells(cells, [](Value cell) { return cell.is_array() ? cell.at(0) : Value(); }),
            cost + first_item_cost);
  }

  void add_members(const Sets& sets, size_t most) {
    for (Test& test : test_members(sets, features_.rows, most)) {
      add_test(std::move(test.condition), std::move(test.truth), test.cost);
    }
  }

  void add_scalar(const Expression& source, const Cells& cells, double cost) {
    if (std::ranges::none_of(source.path.steps, is_position)) {
      scalars_.push_back({source, cells, cost});
    }
    if (!varies(cells)) {
      return;
    }
    if (std::ranges::any_of(cells, is_sentence)) {
      add_members(sets_of(source, cells, cost, list_fragments), most_members);
    }
    const bool is_numeric = std::ranges::all_of(
        cells, [](Value cell) { return !cell || cell.is_null() || cell.is_number(); });
    if (is_numeric) {
      features_.numbers.push_back({source, cells, cost + number_cost});
    }
    if (source.op == Op::ref) {
      add_category(source, cells, cost + (is_numeric ? numeric_category_cost : 0));
    }
  }

  void add_category(const Expression& source, const Cells& cells, double cost) {
    Category category{.source = source, .cost = cost};
    boost::unordered_flat_map<ValueId, uint32_t> code_of(cells.size());
    std::vector<size_t> counts;
    const Value null = make_.null();
    for (const Value cell : cells) {
      const auto [entry, is_new] =
          code_of.try_emplace((cell ? cell : null).identity(), counts.size());
      if (is_new) {
        category.values.push_back(cell ? cell : null);
        counts.push_back(0);
      }
      ++counts[category.codes.emplace_back(entry->second)];
    }
    for (uint32_t code = 0; code < counts.size(); ++code) {
      const Value value = category.values[code];
      const bool is_common =
          counts.size() <= most_members / 4 || counts[code] * rarest_listed >= cells.size();
      category.may_list.push_back(is_common && is_one_short_line(value.text()) &&
                                  may_test_for(value, features_.rows, [&](size_t row) {
                                    return category.codes[row] == code;
                                  }));
    }
    if (counts.size() < cells.size() &&
        std::count(category.may_list.begin(), category.may_list.end(), true) > 0) {
      features_.categories.push_back(std::move(category));
    }
  }

  Features finish() {
    settle(features_.tests,
           [](const Test& test) { return test.truth[0] ? test.truth : flipped(test.truth); });
    settle(features_.categories, [](const Category& category) { return category.codes; });
    settle(features_.numbers, [](const Column& column) {
      std::vector<ValueId> ids(column.cells.size());
      std::ranges::transform(column.cells, ids.begin(), &Value::identity);
      return ids;
    });
    return std::move(features_);
  }

  const Draft& draft_;
  Values make_;
  Features features_;
  std::vector<Column> scalars_;
  std::vector<Sets> sets_;
};

}  // namespace

Features tabulate(const Draft& draft, Walks rows) {
  return Tabulator(draft, std::move(rows)).of_variables();
}

Features tabulate_request(const Draft& draft, Walks rows) {
  return Tabulator(draft, std::move(rows)).of_request();
}

}  // namespace hame::staticize
