#include "module.hpp"

#include <fmt/format.h>

#include "context.hpp"
#include "sitting.hpp"

namespace hame::campaign {
namespace {

constexpr size_t most_sessions = 32;

// `number` counts the module's sessions in this attempt, from 1.
std::string session_name(const Attempt& attempt, const std::string& module, size_t number) {
  if (module == "ideation") {
    return fmt::format("ideation/iter{}/member{}", attempt.number, number);
  }
  const std::string name = module == "setup"            ? "harness_setup"
                           : module == "implementation" ? attempt.branch()
                                                        : module + "/" + attempt.branch();
  return number == 1 ? name : fmt::format("{}.{}", name, number);
}

fs::path output_path(const Layout& layout, const Attempt& attempt, const std::string& module,
                     size_t number) {
  if (module == "setup") {
    return layout.records() / "harness_setup/statement.md";
  }
  return module == "verification"
             ? evidence_folder(layout, attempt, module) / "verdict.json"
             : layout.session(session_name(attempt, module, number)) / "out/output";
}

}  // namespace

StageStep run_module(Lane& lane, const Attempt& attempt, StageContext context,
                     const std::string& commit) {
  Campaign& campaign = lane.campaign();
  const std::string module = context.module;
  if (const auto recorded = attempt.answers.find(module); recorded != attempt.answers.end()) {
    context.answers = recorded->second;
  }
  while (context.answers.size() <= most_sessions) {
    const size_t number = context.answers.size() + 1;
    context.output = output_path(campaign.layout, attempt, module, number);
    StageStep step = campaign.crew.at(module).stage.step(context);
    if (!step.malformed.empty()) {
      refuse_answer(campaign, attempt, module,
                    fmt::format("{} is malformed: {}. A resume runs that session again",
                                output_path(campaign.layout, attempt, module, number - 1).string(),
                                step.malformed));
    }
    if (step.prompt.empty()) {
      return step;
    }
    if (!session_seconds(campaign, module) && !attempt.session) {
      context.answers.push_back(
          {.failure = "the budget left no time for " + module, .out_of_time = true});
      continue;
    }
    hold_session(lane, {attempt,
                        {module, session_name(attempt, module, number)},
                        context.output,
                        step.prompt,
                        module == "implementation" && number > 1 ? "" : commit});
    context.answers.push_back(attempt.answers.at(module).back());
  }
  throw Error(
      fmt::format("the stage {} asked for over {} sessions in one attempt; mend it, or pass "
                  "--stage {}=NAME",
                  campaign.launch.modules.at(module).stage, most_sessions, module));
}

void refuse_answer(Campaign& campaign, const Attempt& attempt, const std::string& module,
                   const std::string& message) {
  campaign.journal.append(attempt.number, AnswerDropped{module});
  throw Error(message);
}

}  // namespace hame::campaign
