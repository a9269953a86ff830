// A search policy for ideation: every third attempt starts over, and the others build on the best.
//
//   hame build ... --plugin FILE --stage ideation=NAME
//
// A stage is a pure step. Hame runs the session that it asks for, and calls again with the answer.
#include <hame/stage.hpp>

namespace {

struct Restarts {
  static hame::StageStep step(const hame::StageContext& context) {
    const bool starts_over = context.history.size() % 3 == 0;
    if (context.answers.empty()) {
      return {.prompt = "Read kapso_task.md. Your final message is one idea toward this: " +
                        context.objective +
                        (starts_over ? "\nTake an approach unlike the code here."
                                     : "\nImprove on the code here.")};
    }
    const hame::StageAnswer& answer = context.answers.back();
    if (!answer.failure.empty()) {
      return {.failure = answer.failure};
    }
    return {.proposal = hame::Proposal{starts_over ? "start" : context.best.branch,
                                       starts_over ? "explore" : "improve", answer.text}};
  }
};

}  // namespace

HAME_STAGE(Restarts, "example", "Start over at every third attempt");
