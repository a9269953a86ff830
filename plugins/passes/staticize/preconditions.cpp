#include "preconditions.hpp"

#include <utility>

#include <hame/behavior/replay.hpp>

#include "conditions.hpp"

namespace hame::staticize {
namespace {

// The states in which some episodes made each write, by node id.
using States = std::map<std::string, std::deque<Walk>>;

void record_states(const Draft& draft, const Replayer& replayer, const Episode& episode, const States* only_of, States& states) {
  constexpr size_t most_states = 500;
  std::set<std::string_view> writes;
  for (const Call& call : draft.corpus.calls_of(episode)) {
    if (call.effect == Effect::write) {
      writes.insert(draft.values[call.tool].text());
    }
  }
  const auto called = [&](const Node& node, bool matched, const Blackboard& board) {
    const bool is_wanted = matched && writes.contains(node.as<Action>()->tool) && (!only_of || only_of->contains(node.id));
    if (is_wanted && states[node.id].size() < most_states) {
      states[node.id].emplace_back(draft.start_walk(episode)).board = board;
    }
  };
  replayer.replay(episode, {.called = called});
}

}  // namespace

void add_preconditions(Draft& draft, std::span<const uint32_t> failed) {
  const Replayer replayer(draft.procedure, draft.corpus);
  States bad;
  for (const uint32_t index : failed) {
    record_states(draft, replayer, draft.corpus.episodes[index], nullptr, bad);
  }
  std::erase_if(bad, [](const auto& entry) { return entry.second.size() < 2; });
  States good;
  for (auto root = draft.roots.begin(); root != draft.roots.end() && !bad.empty(); ++root) {
    record_states(draft, replayer, *root->episode, &bad, good);
  }
  std::vector<Node*> writes;
  for_each_node(draft.procedure.root, [&](Node& node) {
    if (good.contains(node.id)) {
      writes.push_back(&node);
    }
  });
  // A precondition on an input that is not otherwise needed would make it so; results only.
  const auto inputs = std::exchange(draft.procedure.inputs, {});
  for (Node* write : writes | std::views::reverse) {
    draft.scope.clear();
    for (Slot slot = 0; slot < draft.procedure.names.size(); ++slot) {
      if (good[write->id].front().board[slot] && std::ranges::count(inputs, slot, &Input::slot) == 0) {
        draft.scope.push_back(slot);
      }
    }
    // Episodes fail for many reasons, so a number that happens to differ is not enough.
    if (const auto safe = separate(draft, pointers_to(good[write->id]), pointers_to(bad[write->id]), {.bits = 4, .numbers = false})) {
      *write = as_node({require(negated(safe->no), "episodes that went on from here failed"), std::move(*write)});
    }
  }
  draft.procedure.inputs = inputs;
  assign_ids(draft.procedure);
}

}  // namespace hame::staticize
