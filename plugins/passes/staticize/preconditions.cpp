#include "preconditions.hpp"

#include <utility>

#include <hame/behavior/replay.hpp>

#include "conditions.hpp"

namespace hame::staticize {
namespace {

// The states in which some episodes came to each write, by node id.
using States = std::map<std::string, std::deque<Walk>>;
using Episodes = std::vector<const Episode*>;

// With `made`, where the episode made the write too; otherwise, where it did not.
States states_at_writes(const Draft& draft, const Episodes& episodes, bool made,
                        const States* only_at = nullptr) {
  constexpr size_t most_states = 500;
  const Replayer replayer(draft.procedure, draft.corpus);
  States states;
  for (const Episode* episode : episodes) {
    const auto called = [&](const Node& node, bool matched, const Blackboard& board) {
      const bool is_wanted =
          matched == made && replayer.is_write(node) && (!only_at || only_at->contains(node.id));
      if (is_wanted && states[node.id].size() < most_states) {
        states[node.id].emplace_back(draft.start_walk(*episode)).board = board;
      }
    };
    replayer.replay(*episode, {.called = called});
  }
  return states;
}

bool all_have(const Walks& states, Slot slot) {
  return std::ranges::all_of(
      states, [&](const Walk* state) { return static_cast<bool>(state->board[slot]); });
}

// Returns whether it guarded any write.
bool guard_against(States bad, Draft& draft, const Episodes& successful, const Demand& demand,
                   const std::string& reason) {
  std::erase_if(bad, [&](const auto& entry) { return entry.second.size() < demand.support; });
  States good = bad.empty() ? States() : states_at_writes(draft, successful, true, &bad);
  std::vector<Node*> writes;
  std::map<const Node*, Slot> last_read;
  const Replayer replayer(draft.procedure, draft.corpus);
  Slot read = no_slot;
  for_each_node(draft.procedure.root, [&](Node& node) {
    if (good.contains(node.id)) {
      last_read[writes.emplace_back(&node)] = read;
    } else if (node.as<Action>() && !replayer.is_write(node)) {
      read = node.as<Action>()->store;
    }
  });
  // Results only: a condition on an input would make that input a required one.
  const auto inputs = std::exchange(draft.procedure.inputs, {});
  bool has_guarded = false;
  for (Node* write : writes | std::views::reverse) {
    // An episode that never made the last read cannot say what that read should have ruled out.
    const auto informed = [&](std::deque<Walk>& states) {
      const Walks some = those(pointers_to(states), [&](const Walk& state) {
        return static_cast<bool>(state.board[last_read[write]]);
      });
      return some.size() < demand.support ? pointers_to(states) : some;
    };
    const Walks support = informed(good[write->id]);
    const Walks against = informed(bad[write->id]);
    draft.scope.clear();
    for (Slot slot = 0; slot < draft.procedure.names.size(); ++slot) {
      if (all_have(against, slot) && all_have(support, slot) &&
          !std::ranges::contains(inputs, slot, &Input::slot)) {
        draft.scope.push_back(slot);
      }
    }
    if (const auto safe = separate(draft, support, against, demand)) {
      *write = as_node({require(negated(safe->no), reason), std::move(*write)});
      has_guarded = true;
    }
  }
  draft.procedure.inputs = inputs;
  assign_ids(draft.procedure);
  return has_guarded;
}

}  // namespace

void add_preconditions(Draft& draft, std::span<const uint32_t> failed) {
  constexpr int most_rounds = 4;  // a replay ends at its first wrong write, which may hide another
  Episodes successful;
  for (const Walk& root : draft.roots) {
    successful.push_back(root.episode);
  }
  for (int round = 0; round < most_rounds; ++round) {
    if (!guard_against(states_at_writes(draft, successful, false), draft, successful,
                       {.bits = 1, .numbers = false},
                       "episodes in this state did something else")) {
      break;
    }
  }
  Episodes failures;
  for (const uint32_t index : failed) {
    failures.push_back(&draft.corpus.episodes[index]);
  }
  // Episodes fail for many reasons, so a number that happens to differ is not enough.
  guard_against(states_at_writes(draft, failures, true), draft, successful,
                {.bits = 4, .numbers = false}, "episodes that went on from here failed");
}

}  // namespace hame::staticize
