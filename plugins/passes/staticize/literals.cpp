#include "literals.hpp"

#include <cmath>

#include <hame/value/decimal.hpp>

namespace hame::staticize {
namespace {

constexpr size_t most_listed = 6;
constexpr double lone_value_cost = 5;

// The values that a category has in some rows.
struct Tally {
  const Category* category;
  std::vector<size_t> counts;  // by code

  Tally(const Category& of, const RowIndexes& rows) : category(&of), counts(of.values.size()) {
    for (const size_t row : rows) {
      ++counts[of.codes[row]];
    }
  }

  bool has(size_t row) const { return counts[category->codes[row]] > 0; }
  size_t distinct() const {
    return counts.size() - static_cast<size_t>(std::ranges::count(counts, 0));
  }
  size_t singletons() const { return static_cast<size_t>(std::ranges::count(counts, 1)); }

  // Each value must be picked from all that there are.
  double cost() const {
    const double lone = distinct() > 1 ? lone_value_cost * static_cast<double>(singletons()) : 0;
    return lone + std::log2(counts.size() - 1) * static_cast<double>(distinct()) +
           static_cast<double>(distinct() - 1);
  }

  bool can_be_listed() const {
    const auto is_barred = [&](size_t code) {
      return counts[code] > 0 && !category->may_list[code];
    };
    return distinct() > 0 && distinct() <= most_listed &&
           std::ranges::none_of(std::views::iota(size_t{0}, counts.size()), is_barred);
  }

  Expression as_condition() const {
    std::vector<Value> listed;
    for (size_t code = 0; code < counts.size(); ++code) {
      if (counts[code] > 0) {
        listed.push_back(category->values[code]);
      }
    }
    std::ranges::sort(listed, {}, &Value::text);
    return listed.size() == 1
               ? Expression{Op::eq, {category->source, constant(listed[0])}}
               : Expression{Op::in,
                            {category->source, constant(listed[0].values().array(listed))}};
  }
};

void add_category(const Category& category, const RowIndexes& positives, bool as_filter,
                  std::vector<Literal>& literals) {
  const Tally wanted(category, positives);
  if (wanted.can_be_listed()) {
    const auto condition = [wanted, as_filter](const RowIndexes& negatives) {
      const Expression yes = wanted.as_condition();
      const Tally others(*wanted.category, negatives);
      // Many values seen only once mean that there are many more: "anything else" is the rule.
      const bool is_open =
          (as_filter && wanted.distinct() == 1) || !others.can_be_listed() ||
          (others.singletons() > 2 && 2 * others.singletons() > others.distinct());
      return Condition{yes, is_open ? negated(yes) : others.as_condition()};
    };
    literals.push_back({Literal::Type::category, category.cost + wanted.cost(),
                        [wanted](size_t row) { return wanted.has(row); }, condition});
    return;
  }
  // The positive rows have all sorts of values, but perhaps never some common ones.
  RowIndexes others;
  for (size_t row = 0; row < category.codes.size(); ++row) {
    if (!wanted.has(row)) {
      others.push_back(row);
    }
  }
  Tally unwanted(category, others);
  std::ranges::replace_if(
      unwanted.counts,
      [&](size_t count) { return count < std::max<size_t>(2, others.size() / 8); }, 0);
  if (unwanted.can_be_listed()) {
    const Expression no = unwanted.as_condition();
    literals.push_back({Literal::Type::category, category.cost + unwanted.cost(),
                        [unwanted](size_t row) { return !unwanted.has(row); },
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
  return {direction > 0 ? Op::gt : Op::lt,
          {source, constant(is_small_integer ? make.number(static_cast<int64_t>(rounded))
                                             : make.number(rounded))}};
}

void add_threshold(const Quantity& column, const RowIndexes& positives, double direction,
                   std::vector<Literal>& literals) {
  const auto signed_at = [&column, direction](size_t row) {
    return direction * column.numbers[row];
  };
  const size_t edge = std::ranges::min(positives, {}, signed_at);
  const auto condition = [&column, signed_at, edge, direction](RowIndexes negatives) {
    const bool some_absent =
        std::erase_if(negatives, [&](size_t row) { return std::isnan(signed_at(row)); }) > 0;
    const Expression absent{Op::eq, {column.source, constant(column.cells[edge].values().null())}};
    if (negatives.empty()) {
      return Condition{negated(absent), absent};
    }
    const size_t other_edge = std::ranges::max(negatives, {}, signed_at);
    const double gap = signed_at(edge) - signed_at(other_edge);
    const Expression no = bound(column.source, column.cells[other_edge], -direction, gap);
    return Condition{bound(column.source, column.cells[edge], direction, gap),
                     some_absent ? any_of({no, absent}) : no};
  };
  literals.push_back(
      {Literal::Type::threshold, column.cost + 1,
       [signed_at, least = signed_at(edge)](size_t row) { return signed_at(row) >= least; },
       condition});
}

void add_order(const Quantity& low, const Quantity& high, const RowIndexes& positives,
               std::vector<Literal>& literals) {
  const std::span lows = low.numbers;
  const std::span highs = high.numbers;
  const auto is_tie = [lows, highs](size_t row) { return lows[row] == highs[row]; };
  if (!std::ranges::all_of(positives, [&](size_t row) { return lows[row] <= highs[row]; })) {
    return;
  }
  const bool ties_pass = std::ranges::any_of(positives, is_tie);
  const auto admits = [lows, highs, ties_pass](size_t row) {
    return ties_pass ? lows[row] <= highs[row] : lows[row] < highs[row];
  };
  const auto condition = [&low, &high, is_tie, ties_pass](const RowIndexes& negatives) {
    const std::vector<Expression> pair{low.source, high.source};
    return Condition{{ties_pass ? Op::lte : Op::lt, pair},
                     {std::ranges::any_of(negatives, is_tie) ? Op::gte : Op::gt, pair}};
  };
  literals.push_back({Literal::Type::order, low.cost + high.cost - 1, admits, condition});
}

}  // namespace

std::vector<Literal> literals_for(const Features& features, const RowIndexes& positives,
                                  bool as_filter) {
  std::vector<Literal> literals;
  for (const Test& test : features.tests) {
    const bool wanted = test.truth[positives.front()];
    const auto admits = [&test, wanted](size_t row) { return test.truth[row] == wanted; };
    if (std::ranges::all_of(positives, admits)) {
      const Expression yes = wanted ? test.condition : negated(test.condition);
      literals.push_back({Literal::Type::test, test.cost, admits,
                          [yes](const RowIndexes&) { return Condition{yes, negated(yes)}; }});
    }
  }
  for (const Category& category : features.categories) {
    add_category(category, positives, as_filter, literals);
  }
  std::vector<const Quantity*> complete;
  for (const Quantity& column : features.quantities) {
    if (std::ranges::none_of(positives,
                             [&](size_t row) { return std::isnan(column.numbers[row]); })) {
      complete.push_back(&column);
      add_threshold(column, positives, 1, literals);
      add_threshold(column, positives, -1, literals);
    }
  }
  constexpr size_t most_compared = 32;
  complete.resize(std::min(complete.size(), most_compared));
  for (const Quantity* low : complete) {
    for (const Quantity* high : complete) {
      if (low != high) {
        add_order(*low, *high, positives, literals);
      }
    }
  }
  return literals;
}

}  // namespace hame::staticize
