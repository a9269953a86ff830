// Once, before the first attempt: the domain statement, prepared resources and, if the user gave
// none, the evaluator.
#include <hame/stage.hpp>
#include <hame/stage/wording.hpp>

namespace hame {
namespace {

constexpr const char* prompt =
#include "prompt.md.inc"
    ;
constexpr const char* given_evaluator =
#include "given_evaluator.md.inc"
    ;
constexpr const char* new_evaluator =
#include "new_evaluator.md.inc"
    ;

struct Setup {
  static StageStep step(const StageContext& context) {
    const std::string& command = context.evaluation_command;
    if (!context.answers.empty()) {
      const StageAnswer& answer = context.answers.back();
      return {.failure = answer.failure, .statement = answer.file.value_or("")};
    }
    if (!context.has_guidance && !command.empty()) {
      return {};
    }
    const std::string evaluator =
        command.empty() ? new_evaluator : fill_form(given_evaluator, {{"command", command}});
    return {fill_form(prompt, with_common_blanks(context, {{"evaluator", evaluator}}))};
  }
};

}  // namespace
}  // namespace hame

HAME_STAGE(hame::Setup, "setup", "Write the domain statement, and an evaluator if there is none");
