// Has one session adapt a copy of the solution to a target, and another mend it if it does not
// run.
#include <fmt/format.h>

#include <hame/base/text.hpp>
#include <hame/stage.hpp>
#include <hame/stage/wording.hpp>

namespace hame {
namespace {

constexpr const char* prompt =
#include "prompt.md.inc"
    ;
constexpr const char* retry_form =
#include "retry.md.inc"
    ;

std::string listed(const std::map<std::string, std::string>& options) {
  std::string text;
  for (const auto& [key, value] : options) {
    text += fmt::format("{}={}\n", key, value);
  }
  return text.empty() ? "none." : "\n\n" + fenced(text);
}

struct Deployment {
  static StageStep step(const StageContext& context) {
    const auto& answers = context.answers;
    std::string fault = context.objection;
    if (!answers.empty()) {
      const StageAnswer& last = answers.back();
      if (!last.file) {
        fault = last.failure.empty() ? "the session wrote no request to prove the service with"
                                     : last.failure;
      }
      if (fault.empty() || std::ssize(answers) >= context.tries) {
        return last.file ? StageStep{.call = std::string(without_bom(*last.file))}
                         : StageStep{.failure = fault};
      }
    }
    const Destination& to = context.destination.value();
    return {fill_form(
        prompt,
        with_common_blanks(
            context,
            {{"branch", context.attempt.branch},
             {"score", describe(context.attempt.score)},
             {"name", to.name},
             {"instructions", to.instructions},
             {"options", listed(to.options)},
             {"variables",
              to.variables.empty() ? "none" : fmt::to_string(fmt::join(to.variables, ", "))},
             {"retry", answers.empty()
                           ? ""
                           : fill_form(retry_form, {{"fault", fenced(clipped(fault, 6000))}})}}))};
  }
};

}  // namespace
}  // namespace hame

HAME_STAGE(hame::Deployment, "deployment", "Adapt a solution to a target, and prove a call");
