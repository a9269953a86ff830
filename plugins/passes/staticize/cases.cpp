#include "cases.hpp"

namespace hame::staticize {
namespace {

constexpr size_t most_groups = 12;

struct Peeled {
  size_t group;
  Finding finding;
};

// The group that is most simply told from all the others that are left.
std::optional<Peeled> peel(const Features& features, const std::map<size_t, RowIndexes>& left,
                           const Demand& demand) {
  std::optional<Peeled> best;
  const auto rank = [](const Finding& finding) {
    return std::pair(!finding.is_firm, finding.parts);
  };
  for (const auto& [group, rows] : left) {
    RowIndexes others;
    for (const auto& [other, other_rows] : left) {
      if (other != group) {
        others.insert(others.end(), other_rows.begin(), other_rows.end());
      }
    }
    Demand own = demand;
    own.as_filter = demand.as_filter && left.size() == 2 && group == left.begin()->first;
    const auto finding = separate(features, rows, others, own);
    if (finding && (!best || rank(*finding) < rank(best->finding))) {
      best = Peeled{group, *finding};
    }
    if (best && best->finding.is_firm && best->finding.parts == 1) {
      break;
    }
  }
  return best;
}

// Whether both list values of one variable. If so, the later says all that the earlier rules out.
bool is_same_switch(const Condition& earlier, const Condition& later) {
  const auto lists_values = [&](const Expression& test) {
    return (test.op == Op::eq || test.op == Op::in) && test.operands[1].op == Op::constant &&
           test.operands[0] == earlier.no.operands[0];
  };
  return lists_values(earlier.no) && lists_values(later.yes) && lists_values(later.no);
}

}  // namespace

Cases Cases::of(const Condition& condition) {
  return condition.is_total() ? Cases{{condition.yes}, {0, 1}}
                              : Cases{{condition.yes, condition.no}, {0, 1, no_group}};
}

size_t Cases::arm_for(const Walk& walk) const {
  return static_cast<size_t>(
      std::ranges::find_if(conditions,
                           [&](const Expression& each) { return holds(each, walk.board); }) -
      conditions.begin());
}

std::optional<Cases> learn_cases(const Draft& draft, const std::vector<Walks>& groups,
                                 const Demand& demand) {
  if (groups.size() < 2 || groups.size() > most_groups) {
    return std::nullopt;
  }
  Walks rows;
  std::map<size_t, RowIndexes> left;
  for (size_t group = 0; group < groups.size(); ++group) {
    for (Walk* walk : groups[group]) {
      left[group].push_back(rows.size());
      rows.push_back(walk);
    }
  }
  const Features features = tabulate(draft, rows);
  std::vector<Peeled> order;
  while (left.size() > 1) {
    const auto peeled = peel(features, left, demand);
    if (!peeled) {
      return std::nullopt;
    }
    left.erase(order.emplace_back(*peeled).group);
  }
  Cases cases;
  const auto add = [&](const Expression& condition, size_t group) {
    cases.conditions.push_back(condition);
    cases.groups.push_back(group);
  };
  for (size_t i = 0; i < order.size(); ++i) {
    const Condition& condition = order[i].finding.condition;
    add(condition.yes, order[i].finding.is_firm ? order[i].group : Cases::no_group);
    const auto later = std::span(order).subspan(i + 1);
    if (!condition.is_total() && !std::ranges::all_of(later, [&](const Peeled& each) {
          return is_same_switch(condition, each.finding.condition);
        })) {
      add(negated(condition.no), Cases::no_group);
    }
  }
  const Condition& last = order.back().finding.condition;
  if (!last.is_total()) {
    add(last.no, left.begin()->first);
  }
  cases.groups.push_back(last.is_total() ? left.begin()->first : Cases::no_group);
  return cases;
}

}  // namespace hame::staticize
