// `hame build`
#include <cstring>

#include <fmt/format.h>
#include <unistd.h>

#include <hame/base/command_line.hpp>
#include <hame/base/text.hpp>
#include <hame/followup/recorded.hpp>
#include <hame/harness/needs.hpp>
#include <hame/journal/reader.hpp>
#include <hame/session/flags.hpp>
#include <hame/session/session.hpp>
#include <hame/value/json.hpp>

#include "banner.hpp"
#include "engine.hpp"
#include "opening.hpp"
#include "request.hpp"

namespace hame::campaign {
namespace {

constexpr const char* summary = "Improve a repository toward a measured goal";

void add_flags(CLI::App& app, BuildRequest& request) {
  const auto folder = [&](const char* name, std::string& into, const char* help) {
    app.add_option(name, into, help)
        ->check(CLI::ExistingDirectory.description(""))
        ->type_name("DIR");
  };
  app.add_option("--brief", request.brief, "The objective, the rules and the budget")
      ->type_name("FILE");
  app.add_option("--output", request.output, "The campaign's folder")
      ->required()
      ->type_name("DIR");
  folder("--repo", request.repo, "The files to start from; by default none");
  folder("--evaluation", request.evaluation, "The evaluator; by default setup builds one");
  folder("--data", request.data, "Shown read-only as kapso_datasets/");
  folder("--holdout", request.holdout, "An evaluator that no session sees, run once at the end");
  app.add_option("--evaluate", request.evaluate, "The evaluator's command, if not its evaluate.py")
      ->type_name("COMMAND");
  app.add_option("--harness", request.harness, "Over the brief's")->type_name("REF");
  add_list_flag(app, "--experience", request.experience, "BANK",
                "A bank whose cards sessions can read, such as `mine`");
  app.add_flag_callback(
         "--maximize", [&] { request.maximize = true; }, "A higher score is better")
      ->excludes(app.add_flag_callback(
          "--minimize", [&] { request.maximize = false; }, "A lower one is"));
  for (const Dial& dial : dials) {
    app.add_option("--budget-" + replaced(dial.name, "_", "-"), request.budget.*dial.value,
                   dial.value == &Budget::reserve_minutes
                       ? "Kept back to measure and judge (a tenth of the minutes)"
                       : "For the whole campaign, across resumes")
        ->type_name("N");
  }
  add_agent_flags(app, request.agent);
  add_list_flag(app, "--stage", request.stages, "MODULE=NAME", "Another plugin for a module");
  app.add_option("--runner", request.runner, "Where evaluations run: local, slurm or your own")
      ->type_name("NAME");
  app.add_option("--lanes", request.lanes, "Attempts at a time (1)")
      ->check(from_to(1, 256))
      ->type_name("N");
  app.add_option("--seed", request.seed, "For stages and HAME_SEED; by default random")
      ->type_name("N");
  app.add_flag("--resume", request.resume, "Go on with the campaign; it needs no other flag");
  app.add_flag("--accept-plugins", request.accept_plugins, "Resume although plugins have changed");
  app.add_flag("--detach", request.detach, "Go on in the background, once all is checked");
  add_json_flag(app, request.json);
}

// A launch that was killed before its first record leaves only .kapso.
void expect_free(const Layout& layout) {
  State state;
  fold_journal(layout, state);
  if (state.launch) {
    throw Error(
        fmt::format("{} already has a campaign; pass --resume to go on with it, or name "
                    "another --output",
                    layout.root.string()));
  }
  const auto is_foreign = [&](const fs::path& path) { return path != layout.records(); };
  if (fs::exists(layout.root) &&
      (!fs::is_directory(layout.root) ||
       std::ranges::any_of(fs::directory_iterator(layout.root), is_foreign))) {
    throw Error(
        fmt::format("{} is not empty; name a new folder as --output", layout.root.string()));
  }
}

void link_campaign(const Campaign& campaign) {
  const fs::path link = campaign_links(campaign.services.home()) / campaign.launch.id;
  fs::create_directories(link.parent_path());
  fs::remove(link);
  fs::create_directory_symlink(campaign.layout.root, link);
}

// True in the process that goes on with the campaign, which shares the journal's lock.
bool detach(const Layout& layout, bool json) {
  const File log(layout.log(), O_WRONLY | O_CREAT | O_APPEND, 0666);
  const File nothing("/dev/null");
  const pid_t engine = fork();
  if (engine < 0) {
    throw Error(fmt::format("cannot start a process: {}", std::strerror(errno)));
  }
  if (engine == 0) {
    setsid();
    dup2(nothing.descriptor(), STDIN_FILENO);
    dup2(log.descriptor(), STDOUT_FILENO);
    dup2(log.descriptor(), STDERR_FILENO);
  } else if (json) {
    const ValueTable make;
    print_json(make.object({{"state", make.string("running")},
                            {"pid", make.number(static_cast<size_t>(engine))},
                            {"log", make.string(layout.log().native())}}));
  } else {
    fmt::print(
        "It runs as process {0}, and logs to {1}.\n`hame watch {2}` follows it, and `kill {0}` "
        "stops it cleanly.\n",
        engine, layout.log().string(), shell_word(layout.root.native()));
  }
  return engine == 0;
}

int build(const Services& services, const BuildRequest& request, Arguments arguments) {
  // Without any slash at its end.
  const Layout layout{(typed_path(request.output) / "").parent_path()};
  std::optional<Journal> journal;
  Plan plan;
  if (request.resume) {
    if (!fs::exists(layout.journal()) || !journal.emplace(layout).state()->launch) {
      throw Error(
          fmt::format("there is no campaign to resume in {}; leave out --resume to start one",
                      layout.root.string()));
    }
    const Launch recorded = *journal->state()->launch;
    adopt_recorded_setup(services, recorded, arguments, request.accept_plugins);
    plan = plan_resume(services, request, layout, recorded);
  } else {
    expect_free(layout);
    plan = plan_launch(services, request, layout);
  }
  const Runner runner(services, plan.launch.runner);
  runner.check({.seconds = 60 * plan.launch.evaluation_minutes,
                .detached = plan.launch.evaluates_elsewhere()});
  const Crew crew = hire_crew(services, plan.launch);
  for (const auto& [module, member] : crew) {
    expect_supported(member.agent, plan.harness, module);
  }
  variables_with_dotenv();  // refuses a malformed one before anything is written
  std::vector<fs::path> hidden = holdout_paths(plan.launch);
  // Earlier campaigns keep what their holdouts printed.
  std::error_code none;
  for (const auto& link : hidden.empty()
                              ? fs::directory_iterator()
                              : fs::directory_iterator(campaign_links(services.home()), none)) {
    if (const fs::path outputs = Layout{link}.holdout(); fs::exists(outputs, none)) {
      hidden.push_back(outputs);
    }
  }
  plan.launch.hidden.assign(hidden.begin(), hidden.end());
  if (!journal) {
    journal.emplace(layout);
    expect_free(layout);
  }
  Campaign campaign{services, layout, *journal, plan.launch, plan.harness, crew, runner};
  journal->append(0, Launched{plan.launch});
  try {
    furnish(campaign);
  } catch (const std::exception&) {
    // Nothing was made yet, so the same command can simply be given again.
    for (const auto& entry :
         request.resume ? fs::directory_iterator() : fs::directory_iterator(layout.root)) {
      remove_tree(entry);
    }
    throw;
  }
  link_campaign(campaign);
  print_launch(campaign);
  if (request.detach && !detach(layout, request.json)) {
    return HAME_OK;
  }
  run_campaign(campaign);
  return print_ending(campaign, request.json && !request.detach);
}

struct BuildCommand {
  static int run(const Services& services, Arguments arguments) {
    CLI::App app(summary, "hame build");
    BuildRequest request;
    add_flags(app, request);
    int code = HAME_OK;
    app.callback([&] { code = build(services, request, arguments); });
    run_command_line(app, arguments);
    return code;
  }
};

}  // namespace
}  // namespace hame::campaign

HAME_COMMAND(hame::campaign::BuildCommand, "build", hame::campaign::summary);
