#include <random>

#include <fmt/format.h>

#include <hame/base/digest.hpp>
#include <hame/base/text.hpp>
#include <hame/git/repository.hpp>
#include <hame/harness/report.hpp>
#include <hame/harness/store.hpp>
#include <hame/process/own_verb.hpp>
#include <hame/process/spawn.hpp>
#include <hame/value/settings.hpp>

#include "brief.hpp"
#include "budget.hpp"
#include "crew.hpp"
#include "experience.hpp"
#include "office.hpp"
#include "request.hpp"
#include "score.hpp"
#include "start.hpp"

namespace hame::campaign {
namespace {

constexpr int most_lanes = 256;

int count_from(const Settings& settings, const std::string& section, const std::string& key,
               int otherwise) {
  const double count = settings.number(key, otherwise);
  if (count < 1 || count > most_lanes || count != static_cast<int>(count)) {
    throw Error(fmt::format("the config's {}.{} must be a whole number from 1 to {}", section, key,
                            most_lanes));
  }
  return static_cast<int>(count);
}

void read_config(const Services& services, Launch& launch) {
  const Settings campaign(services, "campaign");
  const Settings harness(services, "harness");
  campaign.allow_only(
      {"budget", "lanes", "modules", "runner", "evaluation_minutes", "evaluations_at_once"});
  launch.runner = campaign.text("runner", launch.runner);
  launch.lanes = count_from(campaign, "campaign", "lanes", launch.lanes);
  if (contains(campaign.keys(), "evaluations_at_once")) {
    launch.evaluations_at_once = count_from(campaign, "campaign", "evaluations_at_once", 1);
  }
  launch.evaluation_minutes = campaign.number("evaluation_minutes", launch.evaluation_minutes);
  launch.verification_attempts =
      count_from(harness, "harness", "verification_attempts", launch.verification_attempts);

  const Settings budget(services, "campaign.budget");
  std::vector<std::string> names;
  for (const Dial& dial : dials) {
    names.emplace_back(dial.name);
    if (contains(budget.keys(), dial.name)) {
      launch.budget.*dial.value = budget.number(dial.name, 0);
    }
  }
  budget.allow_only(names);

  Settings(services, "campaign.modules").allow_only({module_names.begin(), module_names.end()});
  const std::map<std::string, double> minutes{
      {"setup", harness.number("setup_minutes", 20)},
      {"ideation", 15},
      {"implementation", 60},
      {"verification", harness.number("verification_minutes", 10)},
      {"feedback", 10}};
  for (const std::string& module : build_modules) {
    const Settings settings(services, "campaign.modules." + module);
    settings.allow_only({"stage", "host", "model", "minutes"});
    launch.modules[module] = {settings.text("stage", module),
                              settings.text("host"),
                              {},
                              settings.text("model"),
                              settings.number("minutes", minutes.at(module))};
  }
}

std::string folder_of(const std::string& typed) {
  return typed.empty() ? "" : fs::canonical(typed).native();
}

bool choose_direction(const BuildRequest& request, const Brief& brief) {
  const auto maximize = request.maximize ? request.maximize : direction_of(brief);
  if (!maximize) {
    throw Error(
        fmt::format("{} does not say which way is better: pass --maximize or --minimize, or "
                    "start its Baseline and Target with different numbers in the same unit",
                    request.brief));
  }
  return *maximize;
}

// Those outside the folder, apart from the system's own programs.
std::vector<fs::path> link_targets(const fs::path& folder) {
  std::vector<fs::path> targets;
  for (const auto& entry : fs::recursive_directory_iterator(folder)) {
    if (const fs::path target =
            entry.is_symlink() && entry.exists() ? fs::canonical(entry) : folder;
        !is_within(target, folder) && !is_within(target, "/usr")) {
      targets.push_back(target);
    }
  }
  return targets;
}

// Sessions run in a checkout, where `./agent.sh` or `python3 agent.py` would find nothing.
std::string with_absolute_program(std::string option, const Launch& launch) {
  const size_t start = option.find('=') + 1;
  const std::string given = option;
  const auto words = split(std::string_view(given).substr(start), " ");
  for (size_t i = std::min<size_t>(words.size(), 2); i-- > 0;) {
    const fs::path word = words[i];
    const bool is_file = words[i].find_first_of("./") != std::string_view::npos &&
                         word.is_relative() && words[i].size() < 200 && fs::is_regular_file(word);
    if (option.starts_with("run=") && is_file &&
        (launch.repo.empty() || !fs::exists(launch.repo / word))) {
      option.replace(static_cast<size_t>(words[i].data() - given.data()), words[i].size(),
                     shell_word(fs::absolute(word).lexically_normal().native()));
    }
  }
  return option;
}

// With those on Python's path, every attempt would be measured on the user's original code.
std::vector<std::string> find_import_folders(const std::string& repo) {
  constexpr const char* script =
#include "imports.py.inc"
      ;
  if (repo.empty() || !find_program("python3")) {
    return {};
  }
  const std::string printed =
      run_program({{"python3", "-c", script, repo}, current_variables(), "/"}, "", 20).out;
  const auto lines = split(printed, "\n");
  return {lines.begin(), lines.end()};
}

void expect_holdout_hidden(const Launch& launch, const Harness& harness) {
  if (!launch.confined) {
    throw Error(
        "--holdout cannot be kept from agents that are not confined; leave out one of "
        "--holdout and --unconfined");
  }
  std::vector<fs::path> parts = link_targets(launch.holdout);
  parts.emplace_back(launch.holdout);
  for (const fs::path& part : parts) {
    const fs::path repo = part == launch.holdout ? "" : launch.repo;
    for (const fs::path& shown :
         {fs::path(launch.evaluation), fs::path(launch.data), harness.root, repo}) {
      if (!shown.empty() && (is_within(part, shown) || is_within(shown, part))) {
        throw Error(fmt::format(
            "{} {} overlaps {}, which sessions can read; move it into a holdout folder of its own",
            part == launch.holdout ? "the holdout" : "the holdout's link to", part.string(),
            shown.string()));
      }
    }
  }
  if (!launch.repo.empty() && is_within(launch.repo, launch.holdout)) {
    throw Error(fmt::format("the holdout {} holds the repository; give it a folder of its own",
                            launch.holdout));
  }
  evaluator_command(launch.holdout, launch);
}

}  // namespace

void apply_flags(const BuildRequest& request, Launch& launch) {
  const AgentChoice& agent = request.agent;
  // With no --host, the other flags are for the host of the implementation.
  const std::string host =
      agent.host.empty() ? launch.modules.at("implementation").host : agent.host;
  for (auto& [module, choice] : launch.modules) {
    if (!agent.host.empty() && choice.host != host) {
      choice = {choice.stage, host, {}, choice.host.empty() ? choice.model : "", choice.minutes};
    }
    if (choice.host == host) {
      for (const std::string& given : agent.options) {
        const std::string option = with_absolute_program(given, launch);
        std::erase(choice.host_options, option);
        choice.host_options.push_back(option);
      }
      choice.model = agent.model.empty() ? choice.model : agent.model;
    }
  }
  for (const std::string& stage : request.stages) {
    const size_t equals = stage.find('=');
    if (equals == std::string::npos || !contains(build_modules, stage.substr(0, equals))) {
      throw UsageError(fmt::format("--stage takes MODULE=NAME, and the modules are: {}",
                                   fmt::join(build_modules, ", ")));
    }
    launch.modules[stage.substr(0, equals)].stage = stage.substr(equals + 1);
  }
  launch.lanes = request.lanes.value_or(launch.lanes);
  launch.confined = launch.confined && !agent.unconfined;
  const std::vector<std::string> flags = global_flags();
  launch.configs.clear();
  for (size_t i = 0; i < flags.size(); i += 2) {
    if (flags[i] == "--config") {
      launch.configs.push_back(flags[i + 1]);
    }
  }
}

void adopt_harness(const Services& services, Harness harness, Plan& plan) {
  if (harness.root.empty()) {
    harness = no_harness();
  } else {
    for (const Need& need : expect_ready(harness, build_modules)) {
      services.log(report_line(need) + " (advisory: a build does not run those)");
    }
    plan.launch.harness = harness.identity;
    plan.launch.harness_files = harness.files;
  }
  plan.harness = std::move(harness);
  if (!plan.launch.holdout.empty()) {
    expect_holdout_hidden(plan.launch, plan.harness);
    for (const auto& entry : fs::directory_iterator(plan.launch.holdout)) {
      if (!entry.exists()) {
        services.log(
            printable(fmt::format("warning: {} leads to {}, which is gone. If that has only "
                                  "moved, list it under the config's sandbox.hide",
                                  entry.path().string(), fs::read_symlink(entry).string())));
      }
    }
  }
}

Plan plan_launch(const Services& services, const BuildRequest& request, const Layout& layout) {
  if (request.brief.empty()) {
    throw UsageError("a new campaign needs --brief FILE; see `hame build --help`");
  }
  const BriefFile file = read_brief(request.brief);
  Plan plan{{.id = fmt::format("{:.40}-{}", slug(layout.root.filename().native()), random_hex(3)),
             .directory = fs::current_path(),
             .brief = file.brief,
             .repo = folder_of(request.repo),
             .evaluation = folder_of(request.evaluation),
             .data = folder_of(request.data),
             .holdout = folder_of(request.holdout),
             .evaluate = request.evaluate,
             .maximize = choose_direction(request, file.brief),
             .seed = request.seed.value_or(std::random_device()())}};
  Launch& launch = plan.launch;
  read_config(services, launch);
  launch.runner = request.runner.empty() ? launch.runner : request.runner;
  apply_flags(request, launch);
  launch.budget = merge_budgets({request.budget, file.budget, launch.budget});
  const std::string& harness = request.harness.empty() ? file.harness : request.harness;
  adopt_harness(services, harness.empty() ? Harness() : HarnessStore(services).open(harness),
                plan);
  if (!plan.harness.root.empty() && is_within(layout.root, plan.harness.root)) {
    throw Error(
        "--output is inside the harness, whose content must not change; name another folder");
  }
  if (!launch.evaluation.empty()) {
    evaluator_command(launch.evaluation, launch);
  }
  expect_no_staged_paths(launch, layout);
  expect_office_can_open(launch);
  launch.import_folders = find_import_folders(launch.repo);
  launch.experience =
      pin_banks(services, request.experience.empty() ? file.experience : request.experience);
  return plan;
}

std::vector<fs::path> holdout_paths(const Launch& launch) {
  if (launch.holdout.empty()) {
    return {};
  }
  std::vector<fs::path> paths = link_targets(launch.holdout);
  paths.emplace_back(launch.holdout);
  // Their files may be in a repository's history.
  for (const fs::path& path : std::vector(paths)) {
    if (const auto repository =
            git::Repository::around(fs::is_directory(path) ? path : path.parent_path())) {
      paths.push_back(repository->git_folder());
    }
  }
  return paths;
}

}  // namespace hame::campaign
