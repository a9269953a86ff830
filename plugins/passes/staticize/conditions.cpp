#include "conditions.hpp"

#include <cmath>
#include <numbers>
#include <numeric>

namespace hame::staticize {
namespace {

constexpr size_t most_parts = 4;

// With less than this to spare, another condition that fits as well may be the true one.
constexpr double sure_bits = 12;
constexpr double rival_cost = 4;
constexpr size_t most_rivals = 3;

// A side that is too small to act on is set aside only if the other is this much larger.
constexpr size_t outnumbered = 5;

double log2_factorial(size_t n) {
  return std::lgamma(static_cast<double>(n) + 1) / std::numbers::ln2;
}

// The bits that it takes to say which rows are on which side.
double split_bits(size_t a, size_t b) {
  return log2_factorial(a + b) - log2_factorial(a) - log2_factorial(b);
}

using Chosen = std::vector<const Literal*>;

// The negative rows that every literal but `except` lets through.
RowIndexes admitted(const Chosen& chosen, const Literal* except, RowIndexes negatives) {
  std::erase_if(negatives, [&](size_t row) {
    return std::ranges::any_of(chosen, [&](const Literal* literal) {
      return literal != except && !literal->admits(row);
    });
  });
  return negatives;
}

// Greedy set cover of the negative rows; empty if some cannot be covered.
Chosen cover(const std::vector<Literal>& literals, size_t positives, const RowIndexes& negatives) {
  Chosen chosen;
  for (RowIndexes left = negatives; !left.empty(); left = admitted(chosen, nullptr, left)) {
    const Literal* best = nullptr;
    double best_score = -HUGE_VAL;
    for (const Literal& literal : literals) {
      const auto through =
          static_cast<size_t>(std::ranges::count_if(left, std::cref(literal.admits)));
      // Finishing the job saves the cost of one more part.
      const double score = -split_bits(positives, through) - literal.cost + (through == 0 ? 8 : 0);
      if (through < left.size() && score > best_score) {
        best = &literal;
        best_score = score;
      }
    }
    if (!best || chosen.size() > most_parts) {
      return {};
    }
    chosen.push_back(best);
  }
  for (const Literal* literal : Chosen(chosen)) {
    if (admitted(chosen, literal, negatives).empty()) {
      std::erase(chosen, literal);
    }
  }
  // An early choice may have won only through rows that a later one rules out anyway.
  for (const Literal*& literal : chosen) {
    const RowIndexes own = admitted(chosen, literal, negatives);
    for (const Literal& other : literals) {
      if (other.cost < literal->cost && std::ranges::none_of(own, std::cref(other.admits))) {
        literal = &other;
      }
    }
  }
  return chosen.size() > most_parts ? Chosen() : chosen;
}

// The literal's condition. Where it may be chance, its rivals must agree with it.
Condition with_rivals(const Literal& literal, const std::vector<Literal>& literals,
                      const RowIndexes& own, const RowIndexes& all_negatives, double bits) {
  // A category's other values are evidence even where another part also rules the row out.
  const auto condition_of = [&](const Literal& each) {
    RowIndexes turned_down = each.type == Literal::Type::category ? all_negatives : own;
    std::erase_if(turned_down, std::cref(each.admits));
    return each.condition(turned_down);
  };
  const Condition first = condition_of(literal);
  std::vector<Expression> yes{first.yes};
  std::vector<Expression> no{first.no};
  const auto is_numeric = [](const Literal& each) {
    return each.type >= Literal::Type::threshold;
  };
  for (const Literal& rival : literals) {
    if (bits < sure_bits && yes.size() <= most_rivals && rival.cost <= literal.cost + rival_cost &&
        (is_numeric(literal) || !is_numeric(rival)) &&
        (rival.type != Literal::Type::test || rival.cost <= literal.cost + 1) &&
        std::ranges::none_of(own, std::cref(rival.admits))) {
      const Condition other = condition_of(rival);
      if (!std::ranges::contains(yes, other.yes) &&
          !(other.yes.operands.front() == first.yes.operands.front())) {
        yes.push_back(other.yes);
        no.push_back(other.no);
      }
    }
  }
  return {all_of(yes), all_of(no)};
}

std::optional<Finding> conjunction(const Features& features, const RowIndexes& positives,
                                   const RowIndexes& negatives, const Demand& demand) {
  std::vector<Literal> literals = literals_for(features, positives, demand.as_filter);
  std::erase_if(literals, [&](const Literal& literal) {
    return !demand.numbers && literal.type >= Literal::Type::threshold;
  });
  const Chosen chosen = cover(literals, positives.size(), negatives);
  Finding finding{.parts = chosen.size(), .bits = split_bits(positives.size(), negatives.size())};
  std::vector<Expression> yes;
  std::vector<Expression> no;
  bool is_total = true;
  for (const Literal* literal : chosen) {
    const RowIndexes own = admitted(chosen, literal, negatives);
    const double bits = split_bits(positives.size(), own.size()) - literal->cost;
    const size_t fewer = std::min(positives.size(), own.size());
    const size_t needed = literal->type == Literal::Type::threshold
                              ? std::max<size_t>(demand.support, 2)
                              : demand.support;
    const bool is_supported =
        bits >= demand.bits + static_cast<double>(chosen.size() - 1) && fewer >= needed;
    if (!is_supported &&
        (fewer > 2 || fewer * outnumbered > std::max(positives.size(), own.size()) ||
         (chosen.size() > 1 && positives.size() <= 2))) {
      return std::nullopt;
    }
    const Condition part = with_rivals(*literal, literals, own, negatives, bits);
    yes.push_back(part.yes);
    if (is_supported) {
      finding.necessary.push_back(part);
    }
    if (is_supported || positives.size() < own.size()) {
      no.push_back(part.no);
    }
    finding.is_firm = finding.is_firm && (is_supported || positives.size() > own.size());
    finding.bits -= literal->cost;
    is_total = is_total && part.is_total() && is_supported;
  }
  if (no.empty()) {
    return std::nullopt;
  }
  finding.condition = {all_of(yes), is_total ? negated(all_of(yes)) : any_of(no)};
  return finding;
}

// The bits that it takes to name the labels of rows with these counts, learning them as it goes.
double label_bits(const std::vector<size_t>& counts) {
  constexpr double prior = 0.5;
  const double all_priors = prior * static_cast<double>(counts.size());
  double nats = -std::lgamma(all_priors);
  size_t total = 0;
  for (const size_t count : counts) {
    nats -= std::lgamma(static_cast<double>(count) + prior) - std::lgamma(prior);
    total += count;
  }
  return (nats + std::lgamma(static_cast<double>(total) + all_priors)) / std::numbers::ln2;
}

class SplitSearch {
 public:
  explicit SplitSearch(const std::vector<size_t>& labels)
      : labels_(labels), totals_(std::ranges::max(labels) + 1) {
    for (const size_t label : labels) {
      ++totals_[label];
    }
    // A split must also explain a fair share, or large logs would grow one for every whim.
    best_bits_ = 0.9 * label_bits(totals_);
  }

  template <class Side>
  void consider(Side is_inside, double cost) {
    std::vector<size_t> inside(totals_.size());
    std::vector<size_t> outside(totals_.size());
    for (size_t row = 0; row < labels_.size(); ++row) {
      ++(is_inside(row) ? inside : outside)[labels_[row]];
    }
    if (const double bits = label_bits(inside) + label_bits(outside) + cost; bits < best_bits_) {
      best_bits_ = bits;
      best.emplace(labels_.size());
      for (size_t row = 0; row < labels_.size(); ++row) {
        (*best)[row] = is_inside(row);
      }
    }
  }

  std::optional<std::vector<bool>> best;

 private:
  const std::vector<size_t>& labels_;
  std::vector<size_t> totals_;
  double best_bits_;
};

}  // namespace

std::optional<Finding> separate(const Features& features, const RowIndexes& positives,
                                const RowIndexes& negatives, const Demand& demand) {
  if (positives.empty() || negatives.empty()) {
    return std::nullopt;
  }
  auto direct = conjunction(features, positives, negatives, demand);
  if (direct && direct->parts == 1) {
    return direct;
  }
  // "a or b" is the opposite of a conjunction.
  Demand closed = demand;
  closed.as_filter = false;
  auto opposite = conjunction(features, negatives, positives, closed);
  if (!opposite || !opposite->is_firm || (direct && direct->bits >= opposite->bits)) {
    return direct;
  }
  std::swap(opposite->condition.yes, opposite->condition.no);
  opposite->necessary.clear();
  return opposite;
}

std::optional<Finding> find_difference(const Draft& draft, const Walks& positives,
                                       const Walks& negatives, const Demand& demand) {
  if (positives.empty() || negatives.empty()) {
    return std::nullopt;
  }
  Walks rows = positives;
  rows.insert(rows.end(), negatives.begin(), negatives.end());
  RowIndexes all(rows.size());
  std::iota(all.begin(), all.end(), 0);
  const auto middle = all.begin() + std::ssize(positives);
  return separate(tabulate(draft, rows), {all.begin(), middle}, {middle, all.end()}, demand);
}

std::optional<Condition> separate(const Draft& draft, const Walks& positives,
                                  const Walks& negatives, const Demand& demand) {
  const auto finding = find_difference(draft, positives, negatives, demand);
  return finding && finding->is_firm ? std::optional(finding->condition) : std::nullopt;
}

std::optional<std::vector<bool>> best_split(const Features& features,
                                            const std::vector<size_t>& labels) {
  constexpr size_t most_cuts = 24;
  SplitSearch search(labels);
  for (const Test& test : features.tests) {
    search.consider([&](size_t row) { return test.truth[row]; }, test.cost);
  }
  for (const Category& category : features.categories) {
    for (uint32_t code = 0; code < category.values.size(); ++code) {
      if (category.may_list[code]) {
        search.consider([&](size_t row) { return category.codes[row] == code; },
                        category.cost + std::log2(category.values.size() - 1));
      }
    }
  }
  for (const Quantity& column : features.quantities) {
    const std::vector<double>& numbers = column.numbers;
    std::set<double> cuts;
    for (size_t row = 0; row < numbers.size() && cuts.size() < most_cuts; ++row) {
      if (!std::isnan(numbers[row])) {
        cuts.insert(numbers[row]);
      }
    }
    for (const double cut : cuts) {
      search.consider([&](size_t row) { return numbers[row] >= cut; },
                      column.cost + std::log2(cuts.size()));
    }
  }
  return search.best;
}

std::optional<Condition> describe_split(const Features& features, const std::vector<bool>& sides) {
  RowIndexes positives;
  RowIndexes negatives;
  for (size_t row = 0; row < sides.size(); ++row) {
    (sides[row] ? positives : negatives).push_back(row);
  }
  const auto finding = separate(features, positives, negatives, {.bits = 0});
  return finding && finding->is_firm ? std::optional(finding->condition) : std::nullopt;
}

}  // namespace hame::staticize
