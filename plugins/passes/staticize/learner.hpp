// Merges walks into one block of statements, from the front. At each point it looks at what the
// walks do next and finds the statement that explains it; nested blocks are learned the same way.
// Exact explanations are always tried before those that set some walks aside or need a model.
#pragma once

#include <functional>

#include "cases.hpp"
#include "segments.hpp"
#include "sources.hpp"

namespace hame::staticize {

struct Manner {
  size_t least_support;  // for a step that not all walks take and no condition explains

  // Whether the arms of a branch run together again. They do in the log of a program, where
  // sharing what follows makes the most of the evidence. Agents that each go their own way only
  // seem to, and are better kept apart.
  bool joins = true;
};

class Learner {
 public:
  Learner(Draft& draft, const Services& services, Manner manner)
      : draft_(draft),
        services_(services),
        least_support_(manner.least_support),
        joins_(manner.joins) {}

  // `store` is the variable for the result of the block's first call, if it must have a given one.
  Block learn_block(Walks walks, Slot store = no_slot, bool is_loop_body = false);

 private:
  // Thrown where a trial needs more than exact explanations.
  struct Inexact {};

  // What a block has tried, so that a long one does not try it at every step.
  struct Attempts {
    std::map<ValueId, size_t> failed_loops;
    bool is_filter;  // nothing has been called yet in this round of a loop
    Slot store;
  };

  // The rounds of a loop as walks of their own, and whose they are.
  struct Unrolled {
    std::deque<Walk> rounds;
    std::vector<Walks> by_walk;
  };

  using LearnArm = std::function<Block(const Walks& arm, const Walks& others, size_t group)>;

  // block.cpp
  void learn_statement(const Walks& walks, Attempts& attempts, Block& out);
  std::optional<Block> trial(const std::function<Block()>& learn, bool exactly = true);
  static void hand_off(const Walks& walks, std::string reason, Block& out);

  // calls.cpp
  void learn_call(Walks walks, Slot store, Block& out);
  void learn_decision(const Walks& walks, Block& out);
  bool split_by_source(const Targets& targets, Slot store, Block& out);
  bool follow_commonest_source(const Targets& targets, Slot store, Block& out);
  bool skip_mistakes(const Targets& targets, Slot store, Block& out);
  bool follow_source(const Targets& targets, const Expression& source, Slot store, Block& out);
  Slot store_for(const Walks& walks);

  // failures.cpp
  void make_calls(const Walks& walks, Action action, Block& out);
  void learn_recovery(const Walks& failed, const Walks& succeeded, Node& node);

  // branches.cpp
  bool branch_exactly(const Walks& walks, const std::vector<Walks>& heads, bool as_filter,
                      Block& out);
  bool branch_on_one_head(const Walks& walks, const std::vector<Walks>& heads, Block& out);
  bool branch_to_heads(const Walks& walks, std::vector<Walks> arms, const Demand& demand,
                       Block& out);
  void emit_branch(const Walks& walks, const Cases& cases, const LearnArm& learn_arm, Block& out);
  Block learn_until_join(const Walks& arm, const Walks& others, uint32_t own_calls,
                         Slot store = no_slot);

  // judgment.cpp
  void learn_unexplained(const Walks& walks, const std::vector<Walks>& heads, Block& out);
  bool branch_on_inputs(const Walks& walks, const std::vector<Walks>& heads, Block& out);
  bool branch_roughly(const Walks& walks, const std::vector<Walks>& heads, Block& out);
  bool is_told_by_request(const Walks& walks, const Walks& group) const;
  bool ask_next_step(const Walks& walks, const std::vector<Walks>& heads, Block& out);
  bool has_user_spoken(const Walks& walks) const;

  // loops.cpp
  bool may_be_search(const Walks& walks, const ListLoop& loop) const;
  bool branch_around(const Walks& walks, Unrolled& unrolled, Slot row, Block& out);
  bool loop_exactly(const Walks& walks, const ListLoop& loop, Block& out);
  bool loop_until(const Walks& walks, const ListLoop& loop, bool roughly, Block& out);
  bool loop_roughly(const Walks& walks, const ListLoop& loop, Block& out);
  ForEach start_loop(const ListLoop& loop);
  Node finish_loop(const Walks& walks, const Unrolled& unrolled, Node loop, size_t outer_scope);

  // repeats.cpp
  bool learn_repeat(const Walks& walks, Block& out);

  Draft& draft_;
  Services services_;
  size_t least_support_;
  bool joins_;
  bool exact_only_ = false;
  size_t questions_ = 0;  // about the next step, on the way to here
  size_t depth_ = 0;
  size_t calls_in_all_ = 0;
  size_t calls_learned_ = 0;
  std::map<std::pair<ValueId, std::string>, Slot> carried_;  // arguments that a repeat advances
};

// An arm after which nothing more is done must not run into what the others all go on to do.
void finish_if_over(const Walks& arm, const Walks& others, Block& block);

// The node that ends a loop where the condition holds, and hands off where it is not known.
Node until_node(const Condition& stop);

}  // namespace hame::staticize
