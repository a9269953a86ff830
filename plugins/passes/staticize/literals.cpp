#include "literals.hpp"

#include <cmath>
#include <memory>

#include <hame/value/decimal.hpp>

namespace hame::staticize {
namespace {

constexpr size_t most_listed = 6;
constexpr double listed_value_cost = 2;
constexpr double lone_value_cost = 5;

// The distinct values of a column in some rows.
struct Tally {
  std::vector<Value> values;
  std::map<ValueId, size_t> counts;

  Tally(const Column& column, const RowIndexes& rows) {
    for (const size_t row : rows) {
      if (++counts[column.cells[row].identity()] == 1) {
        values.push_back(column.cells[row]);
      }
    }
  }

  bool has(Value value) const { return counts.contains(value.identity()); }
  size_t singletons() const { return static_cast<size_t>(std::ranges::count(counts | std::views::values, 1)); }
  double cost() const { return listed_value_cost * static_cast<double>(values.size() - 1) + (values.size() > 1 ? lone_value_cost * static_cast<double>(singletons()) : 0); }

  bool can_be_listed(const Column& column, const Walks& rows) const {
    return !values.empty() && values.size() <= most_listed && std::ranges::all_of(values, [&](Value value) {
      std::vector<bool> truth(rows.size());
      std::transform(column.cells.begin(), column.cells.end(), truth.begin(), [&](Value cell) { return cell == value; });
      return may_test_for(value, rows, truth);
    });
  }

  Expression as_condition(const Column& column) const {
    std::vector<Value> sorted = values;
    std::ranges::sort(sorted, {}, &Value::text);
    return sorted.size() == 1 ? Expression{Op::eq, {column.source, constant(sorted[0])}}
                              : Expression{Op::in, {column.source, constant(sorted[0].values().array(sorted))}};
  }
};

void add_category(const Features& features, const Column& column, const RowIndexes& positives, bool as_filter, std::vector<Literal>& literals) {
  const Tally wanted(column, positives);
  if (wanted.can_be_listed(column, features.rows)) {
    const auto condition = [&features, &column, wanted, as_filter](const RowIndexes& negatives) {
      const Expression yes = wanted.as_condition(column);
      const Tally others(column, negatives);
      // Many values seen only once mean that there are many more: "anything else" is the rule.
      const bool is_open = (as_filter && wanted.values.size() == 1) || !others.can_be_listed(column, features.rows) ||
                           (others.singletons() > 2 && 2 * others.singletons() > others.values.size());
      return Condition{yes, is_open ? negated(yes) : others.as_condition(column)};
    };
    literals.push_back({Literal::Type::category, column.cost + wanted.cost(), [&column, wanted](size_t row) { return wanted.has(column.cells[row]); }, condition});
    return;
  }
  RowIndexes others;
  for (size_t row = 0; row < column.cells.size(); ++row) {
    if (!wanted.has(column.cells[row])) {
      others.push_back(row);
    }
  }
  const Tally seen(column, others);
  std::erase_if(others, [&](size_t row) { return seen.counts.at(column.cells[row].identity()) < std::max<size_t>(2, others.size() / 8); });
  if (const Tally unwanted(column, others); unwanted.can_be_listed(column, features.rows)) {
    const Expression no = unwanted.as_condition(column);
    literals.push_back({Literal::Type::category, column.cost + unwanted.cost() + listed_value_cost,
                        [&column, unwanted](size_t row) { return !unwanted.has(column.cells[row]); },
                        [no](const RowIndexes&) { return Condition{negated(no), no}; }});
  }
}

// `source` is at least `seen` (for a direction of 1) or at most `seen` (for -1). The number is one
// customer's, so it is rounded into the gap, by too little to pass a round threshold.
Expression bound(const Expression& source, Value seen, double direction, double gap) {
  const bool is_integer = Decimal(seen.text()).is_integer();
  const double power = std::floor(std::log10(gap / 20));
  const double grid = std::pow(10, is_integer || gap >= 2 ? std::max(power, 0.0) : power);
  const double steps = direction * std::floor(direction * seen.number() / grid);
  const double rounded = grid < 1 ? steps / std::round(1 / grid) : steps * grid;
  if (!std::isfinite(rounded) || direction * rounded >= direction * seen.number()) {
    return {direction > 0 ? Op::gte : Op::lte, {source, constant(seen)}};
  }
  const Values make = seen.values();
  const bool is_small_integer = grid >= 1 && std::abs(rounded) < 1e15;
  return {direction > 0 ? Op::gt : Op::lt, {source, constant(is_small_integer ? make.number(static_cast<int64_t>(rounded)) : make.number(rounded))}};
}

using Numbers = std::shared_ptr<std::vector<double>>;

// NaN where a cell is not a number, so that it fails every comparison.
Numbers numbers_of(const Column& column) {
  auto numbers = std::make_shared<std::vector<double>>();
  for (const Value cell : column.cells) {
    numbers->push_back(cell.is_number() ? cell.number() : NAN);
  }
  return numbers;
}

void add_threshold(const Column& column, const Numbers& numbers, const RowIndexes& positives, double direction, std::vector<Literal>& literals) {
  const auto signed_at = [numbers, direction](size_t row) { return direction * (*numbers)[row]; };
  const size_t edge = std::ranges::min(positives, {}, signed_at);
  const auto condition = [&column, signed_at, edge, direction](RowIndexes negatives) {
    const bool some_absent = std::erase_if(negatives, [&](size_t row) { return std::isnan(signed_at(row)); }) > 0;
    const Expression absent{Op::eq, {column.source, constant(column.cells[edge].values().null())}};
    if (negatives.empty()) {
      return Condition{negated(absent), absent};
    }
    const size_t other_edge = std::ranges::max(negatives, {}, signed_at);
    const double gap = signed_at(edge) - signed_at(other_edge);
    const Expression no = bound(column.source, column.cells[other_edge], -direction, gap);
    return Condition{bound(column.source, column.cells[edge], direction, gap), some_absent ? any_of({no, absent}) : no};
  };
  literals.push_back({Literal::Type::threshold, column.cost + 1, [signed_at, edge](size_t row) { return signed_at(row) >= signed_at(edge); }, condition});
}

void add_order(const Column& low, const Numbers& lows, const Column& high, const Numbers& highs, const RowIndexes& positives, std::vector<Literal>& literals) {
  const auto is_tie = [lows, highs](size_t row) { return (*lows)[row] == (*highs)[row]; };
  if (!std::ranges::all_of(positives, [&](size_t row) { return (*lows)[row] <= (*highs)[row]; })) {
    return;
  }
  const bool ties_pass = std::ranges::any_of(positives, is_tie);
  const auto admits = [lows, highs, is_tie, ties_pass](size_t row) { return (*lows)[row] < (*highs)[row] || (ties_pass && is_tie(row)); };
  const auto condition = [&low, &high, is_tie, ties_pass](const RowIndexes& negatives) {
    const std::vector<Expression> pair{low.source, high.source};
    return Condition{{ties_pass ? Op::lte : Op::lt, pair}, {std::ranges::any_of(negatives, is_tie) ? Op::gte : Op::gt, pair}};
  };
  literals.push_back({Literal::Type::order, low.cost + high.cost - 1, admits, condition});
}

}  // namespace

std::vector<Literal> literals_for(const Features& features, const RowIndexes& positives, bool as_filter) {
  std::vector<Literal> literals;
  for (const Test& test : features.tests) {
    const bool wanted = test.truth[positives.front()];
    const auto admits = [&test, wanted](size_t row) { return test.truth[row] == wanted; };
    if (std::ranges::all_of(positives, admits)) {
      const Expression yes = wanted ? test.condition : negated(test.condition);
      literals.push_back({Literal::Type::test, test.cost, admits, [yes](const RowIndexes&) { return Condition{yes, negated(yes)}; }});
    }
  }
  for (const Column& column : features.categories) {
    add_category(features, column, positives, as_filter, literals);
  }
  std::vector<std::pair<const Column*, Numbers>> complete;
  for (const Column& column : features.numbers) {
    if (std::ranges::all_of(positives, [&](size_t row) { return column.cells[row].is_number(); })) {
      const Numbers& numbers = complete.emplace_back(&column, numbers_of(column)).second;
      add_threshold(column, numbers, positives, 1, literals);
      add_threshold(column, numbers, positives, -1, literals);
    }
  }
  constexpr size_t most_compared = 32;
  complete.resize(std::min(complete.size(), most_compared));
  for (const auto& [low, lows] : complete) {
    for (const auto& [high, highs] : complete) {
      if (low != high) {
        add_order(*low, lows, *high, highs, positives, literals);
      }
    }
  }
  return literals;
}

}  // namespace hame::staticize
