// Learns conditions from labelled rows. A condition counts only if it explains the labels in more
// bits than it takes to pick it from all that might have fitted by chance.
#pragma once

#include "literals.hpp"

namespace hame::staticize {

// How much evidence a condition needs.
struct Demand {
  double bits = 2;     // to spare, for each of its parts
  size_t support = 2;  // rows on each side
  bool as_filter = false;
  bool numbers = true;  // whether thresholds are allowed
};

struct Finding {
  Condition condition;
  size_t parts = 0;
  std::vector<Condition> necessary;  // the well-supported parts, if all parts must hold
  double bits = 0;

  // False if the positive rows are too few to act on: `yes` then only marks where to hand off.
  bool is_firm = true;
};

// A condition that is true of every positive row and of no negative one.
std::optional<Finding> separate(const Features& features, const RowIndexes& positives,
                                const RowIndexes& negatives, const Demand& demand);

// The same for two sets of walks.
std::optional<Finding> find_difference(const Draft& draft, const Walks& positives,
                                       const Walks& negatives, const Demand& demand);

// Just the condition, and only if it is firm.
std::optional<Condition> separate(const Draft& draft, const Walks& positives,
                                  const Walks& negatives, const Demand& demand);

// The two-way split of the rows that says most about their labels, where no split says all.
// It is true for each row on one side.
std::optional<std::vector<bool>> best_split(const Features& features,
                                            const std::vector<size_t>& labels);

// The condition for a split, with its true side as `yes`.
std::optional<Condition> describe_split(const Features& features, const std::vector<bool>& sides);

}  // namespace hame::staticize
