// Branches whose conditions tell the walks apart without exception.
#include "joins.hpp"
#include "learner.hpp"

namespace hame::staticize {
namespace {

Walks without(const Walks& walks, const Walks& some) {
  const std::set<const Walk*> excluded(some.begin(), some.end());
  return those(walks, [&](const Walk& walk) { return !excluded.contains(&walk); });
}

}  // namespace

void finish_if_over(const Walks& arm, const Walks& others, Block& block) {
  const Walks left = still_following(arm);
  const Walks going_on = still_following(others);
  const auto is_over = [](const Walk* walk) { return walk->at == walk->frame_end; };
  if (!left.empty() && std::ranges::all_of(left, is_over) && !going_on.empty() &&
      std::ranges::none_of(going_on, is_over)) {
    block.push_back({Done{}});
    for (Walk* walk : left) {
      walk->lost = walk->is_done = true;
    }
  }
}

// An arm for each next tool that no other walk goes on to call. The other walks skip the branch.
bool Learner::branch_exactly(const Walks& walks, const std::vector<Walks>& heads, bool as_filter,
                             Block& out) {
  std::vector<Walks> arms;
  for (const Walks& group : heads) {
    if (group[0]->has_call() && sharedness(draft_, group, without(walks, group)) == 0) {
      arms.push_back(group);
    }
  }
  return !arms.empty() && branch_to_heads(walks, std::move(arms), {.as_filter = as_filter}, out);
}

// Where tools are used in several places, any one of the next tools may be the one that is first.
bool Learner::branch_on_one_head(const Walks& walks, const std::vector<Walks>& heads, Block& out) {
  constexpr size_t most_tried = 5;
  std::multimap<double, const Walks*> earliest_first;
  for (const Walks& group : heads | std::views::take(most_tried)) {
    if (group[0]->has_call() && group.size() > 2) {
      earliest_first.emplace(sharedness(draft_, group, without(walks, group)), &group);
    }
  }
  return std::ranges::any_of(earliest_first, [&](const auto& entry) {
    return branch_to_heads(walks, {*entry.second}, {.bits = 8}, out);
  });
}

bool Learner::branch_to_heads(const Walks& walks, std::vector<Walks> arms, const Demand& demand,
                              Block& out) {
  const size_t calling = arms.size();
  Walks skipping = walks;
  for (const Walks& arm : arms) {
    skipping = without(skipping, arm);
  }
  if (!skipping.empty()) {
    arms.push_back(skipping);
  }
  const auto cases = learn_cases(draft_, arms, demand);
  if (!cases) {
    return false;
  }
  emit_branch(
      walks, *cases,
      [&](const Walks& arm, const Walks& others, size_t group) {
        if (!joins_ && draft_.rows.empty()) {
          return learn_block(arm);
        }
        return group < calling ? learn_until_join(arm, others, 1) : Block();
      },
      out);
  return true;
}

// Sends each walk where the conditions send it, and learns the arms.
void Learner::emit_branch(const Walks& walks, const Cases& cases, const LearnArm& learn_arm,
                          Block& out) {
  std::vector<Walks> arms(cases.groups.size());
  std::vector<size_t> arm_of;
  for (Walk* walk : walks) {
    arms[arm_of.emplace_back(cases.arm_for(*walk))].push_back(walk);
  }
  // Learning an arm moves its walks on, so the others are shown as they stood before the branch.
  std::deque<Walk> before;
  for (const Walk* walk : walks) {
    before.push_back(walk->round(walk->at, walk->end));
  }
  std::vector<Block> blocks(arms.size());
  for (size_t i = 0; i < arms.size(); ++i) {
    Block& block = blocks[i];
    if (cases.groups[i] == Cases::no_group || arms[i].empty() || arms[i].size() == walks.size()) {
      hand_off(arms[i], "no episode shows what to do in this case", block);
    } else {
      Walks others;
      for (size_t w = 0; w < walks.size(); ++w) {
        if (arm_of[w] != i && cases.groups[arm_of[w]] != Cases::no_group) {
          others.push_back(&before[w]);
        }
      }
      block = learn_arm(arms[i], others, cases.groups[i]);
    }
  }
  Node node{Branch{cases.conditions}};
  for (size_t i = 0; i < arms.size(); ++i) {
    finish_if_over(arms[i], without(walks, arms[i]), blocks[i]);
    node.children.push_back(as_node(std::move(blocks[i])));
  }
  out.push_back(std::move(node));
}

Block Learner::learn_until_join(const Walks& arm, const Walks& others, uint32_t own_calls,
                                Slot store) {
  std::vector<uint32_t> ends = join_points(draft_, arm, others, own_calls);
  const auto swap_ends = [&] {
    for (size_t i = 0; i < arm.size(); ++i) {
      std::swap(arm[i]->end, ends[i]);
    }
  };
  swap_ends();
  Block block = learn_block(arm, store);
  swap_ends();
  return block;
}

}  // namespace hame::staticize
