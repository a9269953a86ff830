#include "features.hpp"

#include <cmath>
#include <unordered_set>

#include <hame/base/text.hpp>

#include "particulars.hpp"

namespace hame::staticize {
namespace {

using Cells = std::vector<Value>;

constexpr size_t deepest = 5;
constexpr size_t most_scalars = 400;
constexpr size_t most_keys = 64;
constexpr size_t most_members = 48;
constexpr size_t longest_category = 80;

// What each kind of condition costs, in bits, before it is picked from its kind.
constexpr double step_cost = 0.05;
constexpr double first_item_cost = 3;
constexpr double member_cost = 1.5;
constexpr double pair_cost = 1;
constexpr double number_cost = 2;
constexpr double numeric_category_cost = 4;

template <class Make>
Cells map_cells(const Cells& cells, Make make) {
  Cells made(cells.size());
  std::ranges::transform(cells, made.begin(), make);
  return made;
}

bool varies(const Cells& cells) { return std::ranges::adjacent_find(cells, std::not_equal_to()) != cells.end(); }

bool is_sentence(Value cell) { return cell.is_string() && std::ranges::count(cell.text(), ' ') >= 3; }

// The lines, clauses and table cells of a tool's text.
Value fragments_of(Value text, Values make) {
  std::vector<Value> fragments;
  for (const std::string_view piece : split(text.text().substr(0, 4096), "\n|;,.()")) {
    if (const std::string_view fragment = trim(piece); fragment.size() > 1 && fragment.size() <= longest_category) {
      fragments.push_back(make.string(fragment));
    }
  }
  return make.array(fragments);
}

class Tabulator {
 public:
  Tabulator(const Draft& draft, Walks rows) : draft_(draft), make_(draft.values), features_{std::move(rows)} {}

  Features of_variables() && {
    for (const Slot slot : draft_.visible()) {
      const auto classes = draft_.error_classes.find(slot);
      // Which inferred inputs an episode has is only known afterwards, from what it went on to do.
      const Cells cells = cells_of(slot);
      const auto input = std::ranges::find(draft_.procedure.inputs, slot, &Input::slot);
      const bool is_hindsight = input != draft_.procedure.inputs.end() && !input->tool.empty() && std::ranges::count(cells, Value()) > 0;
      if (classes != draft_.error_classes.end()) {
        add_errors(slot, classes->second);
      } else if (slot != draft_.request && !is_hindsight) {
        explore({slot}, cells, 0);
      }
    }
    add_pairs();
    return finish();
  }

  Features of_request() && {
    const Cells words = map_cells(cells_of(draft_.request), [&](Value text) { return make_.strings(words_of(text.text())); });
    add_members(ref(draft_.request), words, 0, 8 * most_members);
    return finish();
  }

 private:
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
      add_test(condition, truth_of([&](size_t row) { return holds(condition, features_.rows[row]->board); }), 0);
    }
  }

  void explore(const Path& path, const Cells& raw, double cost) {
    if (scalars_.size() >= most_scalars || std::ranges::count(raw, Value()) == std::ssize(raw)) {
      return;
    }
    const Cells cells = map_cells(raw, [](Value cell) { return cell.decoded(); });
    if (std::ranges::any_of(cells, &Value::is_null)) {
      add_test({Op::neq, {ref(path), constant(make_.null())}}, truth_of([&](size_t row) { return cells[row] && !cells[row].is_null(); }), cost);
    } else {
      add_test({Op::exists, {ref(path)}}, truth_of([&](size_t row) { return static_cast<bool>(cells[row]); }), cost + step_cost);
    }
    if (std::ranges::none_of(cells, &Value::is_container)) {
      add_scalar(ref(path), cells, cost);
    } else if (path.steps.size() < deepest) {
      const auto is_list = [](Value cell) { return cell.is_array() || (cell.is_object() && cell.size() > 0 && is_data_key(cell.key_at(0).text())); };
      if (std::ranges::any_of(cells, is_list)) {
        explore_list(path, cells, cost);
      }
      for (const Value key : fields_of(cells)) {
        explore(path / Step::key(key), map_cells(cells, [&](Value cell) { return cell[key]; }), cost + step_cost);
      }
    }
  }

  static std::vector<Value> fields_of(const Cells& cells) {
    std::vector<Value> keys;
    std::unordered_set<ValueId> seen;
    for (const Value cell : cells) {
      for (const auto [key, value] : cell.members() | std::views::take(most_keys)) {
        if (seen.insert(key.id()).second && keys.size() < most_keys && !is_data_key(key.text())) {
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
    add_test({Op::gt, {count, constant(make_.number(0))}}, truth_of([&](size_t row) { return cells[row].size() > 0; }), cost);
    add_scalar(count, map_cells(cells, [&](Value cell) { return cell.is_container() ? make_.number(cell.size()) : Value(); }), cost + step_cost);
    const Cells firsts = map_cells(cells, [](Value cell) { return cell.is_array() ? cell.at(0) : Value(); });
    const Path each = path / Step{Step::Type::each};
    std::vector<Path> projections{each};
    for (const Value key : fields_of(map_cells(cells, [](Value cell) { return cell.at(0); }))) {
      projections.push_back(each / Step::key(key));
    }
    for (const Path& projection : projections) {
      // Rows of one loop share their lists, so each distinct list is projected once.
      std::map<ValueId, Value> projected;
      const Cells sets = map_cells(cells, [&](Value cell) {
        const auto [known, is_new] = projected.try_emplace(cell.id());
        if (is_new) {
          known->second = follow(cell, std::span(projection.steps).subspan(path.steps.size()), features_.rows[0]->board);
        }
        return known->second;
      });
      add_members(ref(projection), sets, cost, most_members);
      sets_.push_back({ref(projection), sets, cost});
    }
    if (cost < first_item_cost) {
      explore(path / Step::index(0), firsts, cost + first_item_cost);
    }
  }

  // A test for each value that is in several of the sets.
  void add_members(const Expression& source, const Cells& sets, double cost, size_t most) {
    constexpr size_t longest_set = 256;
    std::vector<Value> order;
    std::map<ValueId, std::vector<size_t>> rows_with;
    for (size_t row = 0; row < sets.size() && sets[row].size() <= longest_set; ++row) {
      for (const Value member : sets[row].items()) {
        if (member.is_boolean() || (member.is_string() && !is_identifying(member))) {
          auto& rows = rows_with[member.identity()];
          if (rows.empty()) {
            order.push_back(member);
          }
          rows.push_back(row);
        }
      }
    }
    std::ranges::stable_sort(order, std::greater(), [&](Value member) { return rows_with[member.identity()].size(); });
    for (const Value member : order | std::views::take(most)) {
      const Expression condition{Op::in, {constant(member), source}};
      std::vector<bool> truth(sets.size());
      for (const size_t row : rows_with[member.identity()]) {
        truth[row] = true;
      }
      if (rows_with[member.identity()].size() > 1 && may_test_for(member, features_.rows, truth)) {
        add_test(condition, std::move(truth), cost + member_cost);
      }
    }
  }

  void add_scalar(const Expression& source, const Cells& cells, double cost) {
    scalars_.push_back({source, cells, cost});
    if (!varies(cells)) {
      return;
    }
    if (std::ranges::any_of(cells, is_sentence)) {
      add_members(source, map_cells(cells, [&](Value cell) { return fragments_of(cell, make_); }), cost, most_members);
    }
    const bool is_numeric = std::ranges::all_of(cells, [](Value cell) { return !cell || cell.is_null() || cell.is_number(); });
    if (is_numeric) {
      features_.numbers.push_back({source, cells, cost + number_cost});
    }
    std::unordered_set<ValueId> distinct;
    for (const Value cell : cells) {
      distinct.insert(cell.identity());
    }
    const auto is_long = [](Value cell) { return cell.text().size() > longest_category || cell.text().find('\n') != std::string_view::npos; };
    if (distinct.size() < cells.size() && source.op == Op::ref && std::ranges::none_of(cells, is_long)) {
      const Value null = make_.null();
      features_.categories.push_back({source, map_cells(cells, [&](Value cell) { return cell ? cell : null; }), cost + (is_numeric ? numeric_category_cost : 0)});
    }
  }

  // Looks at a spread of rows first, since nearly every pair is never related.
  template <class Related>
  void add_pair(Op op, const Column& a, const Column& b, Related are_related) {
    constexpr size_t probes = 24;
    const auto is_true = [&](size_t row) { return a.cells[row] && !a.cells[row].is_null() && !a.cells[row].is_boolean() && are_related(a.cells[row], b.cells[row]); };
    const size_t rows = features_.rows.size();
    for (size_t probe = 0; probe < std::min(probes, rows); ++probe) {
      if (is_true(probe * rows / std::min(probes, rows))) {
        const Expression condition{op, {a.source, b.source}};
        const double chance = is_plain(a.cells[probe * rows / std::min(probes, rows)]) ? number_cost : 0;
        // The evaluator takes two missing values as equal, so such rows go through it.
        add_test(condition, truth_of([&](size_t row) { return is_true(row) || (op == Op::eq && (!a.cells[row] || !a.cells[row].is_string()) && holds(condition, features_.rows[row]->board)); }),
                 a.cost + b.cost + pair_cost + chance);
        return;
      }
    }
  }

  void add_pairs() {
    for (size_t i = 0; i < scalars_.size(); ++i) {
      for (size_t j = i + 1; j < scalars_.size(); ++j) {
        add_pair(Op::eq, scalars_[i], scalars_[j], std::equal_to());
      }
      for (const Column& set : sets_) {
        if (scalars_[i].source.path.root != set.source.path.root && scalars_[i].cells[0].is_string() && is_identifying(scalars_[i].cells[0])) {
          add_pair(Op::in, scalars_[i], set, [](Value part, Value whole) { return whole.size() <= 256 && std::ranges::count(whole.items(), part) > 0; });
        }
      }
    }
  }

  // The more there is to choose from, the likelier it is that something fits by chance.
  Features finish() {
    std::ranges::stable_sort(features_.tests, {}, &Test::cost);
    std::ranges::stable_sort(features_.categories, {}, &Column::cost);
    std::ranges::stable_sort(features_.numbers, {}, &Column::cost);
    std::unordered_set<std::vector<bool>> seen;
    std::erase_if(features_.tests, [&](const Test& test) { return !seen.insert(test.truth).second; });
    for (auto* columns : {&features_.categories, &features_.numbers}) {
      std::set<std::vector<ValueId>> distinct;
      std::erase_if(*columns, [&](const Column& column) {
        std::vector<ValueId> ids(column.cells.size());
        std::ranges::transform(column.cells, ids.begin(), &Value::identity);
        return !distinct.insert(std::move(ids)).second;
      });
      for (Column& column : *columns) {
        column.cost += std::log2(columns->size());
      }
    }
    for (Test& test : features_.tests) {
      test.cost += std::log2(features_.tests.size());
    }
    return std::move(features_);
  }

  const Draft& draft_;
  Values make_;
  Features features_;
  std::vector<Column> scalars_;
  std::vector<Column> sets_;
};

}  // namespace

Features tabulate(const Draft& draft, Walks rows) { return Tabulator(draft, std::move(rows)).of_variables(); }

Features tabulate_request(const Draft& draft, Walks rows) { return Tabulator(draft, std::move(rows)).of_request(); }

bool may_test_for(Value value, const Walks& rows, const std::vector<bool>& truth) {
  if (may_keep(value, 1)) {
    return true;
  }
  std::set<uint32_t> subjects;
  for (size_t row = 0; row < rows.size(); ++row) {
    if (truth[row]) {
      subjects.insert(rows[row]->subject);
    }
  }
  // Words that come and go for one subject are that subject's state, and not its name.
  const auto lacks_it = [&](size_t row) { return !truth[row] && subjects.contains(rows[row]->subject); };
  return may_keep(value, subjects.size()) || (!is_identifying(value) && std::ranges::any_of(std::views::iota(size_t{0}, rows.size()), lacks_it));
}

}  // namespace hame::staticize
