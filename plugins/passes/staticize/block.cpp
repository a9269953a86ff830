// Chooses the kind of each statement.
#include <utility>

#include "learner.hpp"

namespace hame::staticize {

Block Learner::learn_block(Walks walks, Slot store, bool is_loop_body) {
  constexpr size_t deepest = 40;
  Block out;
  Attempts attempts{{}, is_loop_body, store};
  size_t fewest_calls = SIZE_MAX;
  size_t idle_statements = 0;
  ++depth_;
  while (std::ranges::any_of(walks = still_following(walks), &Walk::has_call)) {
    size_t calls = 0;
    for (const Walk* walk : walks) {
      calls += walk->end - walk->at;
    }
    if (depth_ == 1) {
      calls_in_all_ = std::max(calls_in_all_, calls);
      calls_learned_ = calls_in_all_ - calls;
    }
    services_.progress("learning", calls_learned_, calls_in_all_);
    idle_statements = std::exchange(fewest_calls, calls) == calls ? idle_statements + 1 : 0;
    if (depth_ > deepest || idle_statements > 1) {
      hand_off(walks, "the episodes are too tangled here", out);
    } else {
      learn_statement(walks, attempts, out);
    }
    attempts.is_filter = false;
    attempts.store = no_slot;
  }
  --depth_;
  return out;
}

void Learner::learn_statement(const Walks& walks, Attempts& attempts, Block& out) {
  constexpr size_t most_failed_loops = 6;
  const std::vector<Walks> heads = draft_.by_head(walks);
  size_t& failed_loops = attempts.failed_loops[draft_.head(*heads[0][0])];
  const bool may_loop = failed_loops < most_failed_loops || heads.size() > 1;
  const std::vector<ListLoop> loops =
      may_loop ? find_list_loops(draft_, walks) : std::vector<ListLoop>();
  const auto loop_exactly_where = [&](const auto& is_tried) {
    return std::ranges::any_of(loops, [&](const ListLoop& loop) {
      return is_tried(loop) && loop_exactly(walks, loop, out);
    });
  };
  const auto is_possible = [&](const ListLoop& loop) {
    return loop.walks_with(2) > 0 ? !loop.starts_here : may_be_search(walks, loop);
  };
  const auto is_evident = [](const ListLoop& loop) {
    return loop.starts_here && loop.walks_with(2) > 0;
  };
  if (loop_exactly_where(is_evident)) {
    return;
  }
  if (heads.size() == 1
          ? may_loop && learn_repeat(walks, out)
          : branch_exactly(walks, heads, attempts.is_filter, out) ||
                loop_exactly_where(is_possible) || branch_on_one_head(walks, heads, out)) {
    return;
  }
  // Where a guess is all that is left, the simplest body is the best one.
  if (!exact_only_ && std::ranges::any_of(loops | std::views::reverse, [&](const ListLoop& loop) {
        return loop_roughly(walks, loop, out);
      })) {
    return;
  }
  if (heads.size() == 1) {
    ++failed_loops;
    learn_call(walks, attempts.store, out);
  } else if (exact_only_) {
    throw Inexact();
  } else {
    learn_unexplained(walks, heads, out);
  }
}

// Undoes the learning if it throws Inexact. The walks must be ones that can be thrown away.
std::optional<Block> Learner::trial(const std::function<Block()>& learn, bool exactly) {
  const auto saved =
      std::tuple(draft_.procedure.inputs, draft_.scope, draft_.rows, carried_, depth_, questions_);
  const bool was_exact_only = std::exchange(exact_only_, exact_only_ || exactly);
  std::optional<Block> block;
  try {
    block = learn();
  } catch (const Inexact&) {
    std::tie(draft_.procedure.inputs, draft_.scope, draft_.rows, carried_, depth_, questions_) =
        saved;
  }
  exact_only_ = was_exact_only;
  return block;
}

void Learner::hand_off(const Walks& walks, std::string reason, Block& out) {
  out.push_back({Handoff{std::move(reason)}});
  lose(walks);
}

}  // namespace hame::staticize
