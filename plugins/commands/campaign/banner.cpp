#include "banner.hpp"

#include <fmt/format.h>

#include <hame/base/text.hpp>
#include <hame/harness/report.hpp>
#include <hame/journal/describe.hpp>
#include <hame/journal/documents.hpp>
#include <hame/journal/reader.hpp>
#include <hame/session/session.hpp>

#include "experience.hpp"
#include "score.hpp"

namespace hame::campaign {
namespace {

std::string harness_sessions(const Harness& harness) {
  std::vector<std::string> added;
  if (harness.modules.at("setup").has_content()) {
    added.emplace_back("harness setup");
  }
  if (harness.modules.at("verification").has_content()) {
    added.emplace_back("verification per attempt");
  }
  return added.empty() ? "none added" : fmt::to_string(fmt::join(added, "; "));
}

}  // namespace

void print_launch(const Campaign& campaign) {
  const Launch& launch = campaign.launch;
  const auto say = [&](std::string_view label, const std::string& text) {
    campaign.services.log(printable(fmt::format("  {}: {}", label, text)));
  };
  say("Campaign", campaign.layout.root);
  say("Objective", fmt::format("{} ({} is better)", one_line(launch.brief.objective, 200),
                               launch.maximize ? "higher" : "lower"));
  if (launch.harness) {
    say("Harness", describe(*launch.harness));
    say("Harness sessions", harness_sessions(campaign.harness));
  }
  std::map<std::string, std::vector<std::string>> modules_of_agent;
  for (const std::string& module : build_modules) {
    const Agent& agent = campaign.crew.at(module).agent;
    modules_of_agent[describe(agent)].push_back(module);
    if (const auto events = unfired_events(agent, {"", module, campaign.harness});
        !events.empty()) {
      say("Warning", fmt::format("{} has no {} event, so those hooks of {} will not run",
                                 agent.host.name, fmt::join(events, " or "), module));
    }
  }
  for (const auto& [agent, modules] : modules_of_agent) {
    say("Host", modules_of_agent.size() == 1
                    ? agent
                    : fmt::format("{} [{}]", agent, fmt::join(modules, ", ")));
  }
  const fs::path evaluator = campaign.layout.root / evaluation_name;
  const auto setup = campaign.journal.state()->setup;
  say("Evaluator", setup                       ? setup->evaluation_command
                   : launch.evaluation.empty() ? "setup builds one"
                                               : evaluator_command(evaluator, launch));
  if (launch.evaluates_elsewhere()) {
    say("Runner", launch.runner);
  }
  if (!launch.import_folders.empty()) {
    say("Python", fmt::format("imports {} from each attempt, and not from {}",
                              fmt::join(launch.import_folders, ", "), launch.repo));
  }
  if (!launch.experience.empty()) {
    say("Experience", describe(launch.experience));
  }
  say("Budget", describe(launch.budget));
  say("Lanes", fmt::format("{}, {}", launch.lanes, launch.confined ? "confined" : "NOT confined"));
  say("Capture", launch.id);
}

int print_ending(const Campaign& campaign, bool json) {
  const auto state = campaign.journal.state();
  const Stop& stop = state->stop.value();
  const std::string folder = campaign.layout.root;
  if (stop.reason == stop_reason::interrupted) {
    throw Error(fmt::format(
        "interrupted; every finished step is kept, and `hame build --output {} --resume` goes on",
        shell_word(folder)));
  }
  const bool has_failed =
      state->is_finished && (!state->solution->score || stop.reason == stop_reason::failures ||
                             stop.reason == stop_reason::unmetered);
  if (json) {
    fmt::print("{}", trace_json(*state, recorded_condition(*state)));
    return has_failed ? HAME_FAILED : HAME_OK;
  }
  fmt::print("\n{}", describe_standing(*state, folder));
  return has_failed ? HAME_FAILED : HAME_OK;
}

}  // namespace hame::campaign
