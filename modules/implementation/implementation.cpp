// Carries out an idea. Its result is the files that the session leaves.
#include <hame/stage.hpp>
#include <hame/stage/wording.hpp>

namespace hame {
namespace {

constexpr const char* prompt =
#include "prompt.md.inc"
    ;

std::string notes_on(const AttemptFacts& parent) {
  constexpr size_t most = 4000;
  if (!parent.failure.empty()) {
    return "## Why the parent failed\n\n" + fenced(clipped(parent.failure, most));
  }
  if (parent.judgment && !parent.judgment->feedback.empty()) {
    return "## What the judge said of the parent\n\n" +
           fenced(clipped(parent.judgment->feedback, most));
  }
  return "";
}

struct Implementation {
  static StageStep step(const StageContext& context) {
    if (!context.answers.empty()) {
      // What a session made before its deadline is measured all the same.
      const StageAnswer& answer = context.answers.back();
      return {.failure = answer.out_of_time ? "" : answer.failure};
    }
    const AttemptFacts& parent = context.parent.value();
    const std::string& idea = context.attempt.proposal.idea;
    return {fill_form(
        prompt,
        with_common_blanks(context, {{"branch", context.attempt.branch},
                                     {"parent", parent.branch},
                                     {"parent_score", describe(parent.score)},
                                     {"best", context.best.branch},
                                     {"best_score", describe(context.best.score)},
                                     {"idea", idea.empty() ? "None was given, so choose one."
                                                           : clipped(idea, 16'000)},
                                     {"notes", notes_on(parent)},
                                     {"command", context.evaluation_command},
                                     {"budget_left", context.budget_left}}))};
  }
};

}  // namespace
}  // namespace hame

HAME_STAGE(hame::Implementation, "implementation", "Carry out an idea");
