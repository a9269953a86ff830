#include "delivery.hpp"

#include <fmt/format.h>

#include <hame/base/text.hpp>
#include <hame/stage/wording.hpp>

#include "budget.hpp"
#include "evaluation.hpp"

namespace hame::campaign {
namespace {

constexpr size_t most_finalists = 5;

// The best, and then those to fall back on if it fails when it is run again.
std::vector<const Attempt*> finalists(const Campaign& campaign) {
  const auto state = campaign.journal.state();
  std::vector<const Attempt*> found;
  for (const Attempt& attempt : state->attempts) {
    if (attempt.number > 0 && state->best > 0 && attempt.state() == AttemptState::accepted &&
        (attempt.number == state->best || state->is_better(attempt, state->attempt(0)))) {
      found.push_back(&attempt);
    }
  }
  // What an earlier delivery confirmed needs no new run.
  const auto rank = [&](const Attempt* attempt) {
    return attempt->number == state->best                                    ? 0
           : state->solution && state->solution->branch == attempt->branch() ? 1
                                                                             : 2;
  };
  std::ranges::stable_sort(found, [&](const Attempt* one, const Attempt* other) {
    return rank(one) != rank(other) ? rank(one) < rank(other) : state->is_better(*one, *other);
  });
  found.resize(std::min(found.size(), most_finalists));
  return found;
}

Solution choose(Lane& lane) {
  const Campaign& campaign = lane.campaign();
  const Attempt& start = campaign.attempt(0);
  Solution kept{start.branch(), start.work->commit, start.score(), start.score()};
  std::string failures;
  size_t tests = 0;
  for (const Attempt* winner : finalists(campaign)) {
    const std::string series = "fresh/" + winner->branch();
    const auto has_time = [&] {
      return seconds_left(*campaign.journal.state(), campaign.journal.clock(), "feedback") >
             2 * winner->runs().back().seconds;
    };
    const Final final{series_of(lane, *winner, series),
                      series_of(lane, start, series),
                      winner->score(),
                      start.score(),
                      campaign.journal.state()->is_noisy,
                      campaign.launch.maximize,
                      has_time};
    const Confirmation test = confirm(final);
    const auto score = score_of(final.winner.runs());
    const auto start_score = final.start_score();
    if (!score) {
      failures += fmt::format("{} failed when it was run again ({}); ", winner->branch(),
                              one_line(final.winner.runs().back().failure, 200));
    } else if (test.holds) {
      const std::string note =
          !start_score   ? "the start failed, so there is no gain to test"
          : test.p_value ? fmt::format("the gain holds in {} fresh runs of each (p = {:.2g})",
                                       score->runs, *test.p_value)
                         : "repeats agree exactly, and so did a fresh run";
      return {winner->branch(), winner->work->commit, score,
              start_score,      test.p_value,         failures + note};
    } else {
      kept = {kept.branch, kept.commit, start_score, start_score, test.p_value};
      failures += fmt::format("the gain of {} did not hold in fresh runs ({}, p = {:.2g}); ",
                              winner->branch(), describe(score), test.p_value.value());
      if (++tests == most_tests) {
        break;
      }
    }
  }
  kept.note =
      failures + (start.score()
                      ? "no attempt that can be delivered beat the start"
                      : "the start failed, and no attempt that can be delivered has a score");
  return kept;
}

std::string mention_better(const State& state, const Attempt& delivered) {
  const auto is_better = [&](const Attempt& attempt) {
    return (attempt.state() == AttemptState::unjudged ||
            attempt.state() == AttemptState::unverified) &&
           state.is_better(attempt, delivered);
  };
  const auto count = std::ranges::count_if(state.attempts, is_better);
  return count == 0
             ? ""
             : fmt::format("; {} scored better with no judgment or verdict, as `hame trace` shows",
                           counted(static_cast<size_t>(count), "attempt"));
}

}  // namespace

Solution deliver(Lane& lane) {
  const Campaign& campaign = lane.campaign();
  Solution solution = choose(lane);
  const Attempt& delivered = *campaign.journal.state()->find(solution.branch);
  solution.note += mention_better(*campaign.journal.state(), delivered);
  if (!campaign.launch.holdout.empty()) {
    const Series holdout = series_of(lane, delivered, holdout_series);
    holdout.reach(1);
    solution.holdout = holdout.runs().front();
  }
  if (git::Repository(campaign.layout.root).switch_to(solution.branch, solution.commit)) {
    campaign.services.log(
        "The campaign's folder had changed files; `git stash list` there has them.");
  }
  return solution;
}

}  // namespace hame::campaign
