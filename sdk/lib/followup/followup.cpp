#include <fmt/format.h>

#include <hame/base/text.hpp>
#include <hame/base/untrusted_folder.hpp>
#include <hame/followup/followup.hpp>
#include <hame/followup/recorded.hpp>
#include <hame/harness/report.hpp>
#include <hame/harness/store.hpp>
#include <hame/journal/describe.hpp>
#include <hame/session/remains.hpp>
#include <hame/session/secrets.hpp>
#include <hame/session/stream_log.hpp>
#include <hame/value/settings.hpp>

namespace hame::campaign {
namespace {

constexpr size_t most_sessions = 32;
constexpr size_t longest_answer = size_t{256} << 10;

// The flags, over the config, over the campaign's implementation.
ModuleChoice choose(const Services& services, const Launch& launch, const std::string& module,
                    const FollowupChoice& flags) {
  const Settings settings(services, "campaign.modules." + module);
  settings.allow_only({"stage", "host", "model", "minutes"});
  const auto either = [](const std::string& given, const std::string& otherwise) {
    return given.empty() ? otherwise : given;
  };
  const ModuleChoice& built = launch.modules.at("implementation");
  const std::string host = either(flags.agent.host, settings.text("host", built.host));
  ModuleChoice choice = host == built.host ? built : ModuleChoice{.host = host};
  choice.stage = either(flags.stage, settings.text("stage", module));
  choice.model = either(flags.agent.model, settings.text("host", host) == host
                                               ? settings.text("model", choice.model)
                                               : choice.model);
  choice.minutes = settings.number("minutes", 30);
  std::ranges::copy(flags.agent.options, std::back_inserter(choice.host_options));
  return choice;
}

}  // namespace

Harness harness_for(const Services& services, const Launch& launch, const std::string& given,
                    const std::string& module) {
  if (given.empty() && !launch.harness) {
    return no_harness();
  }
  Harness harness;
  try {
    harness = HarnessStore(services).open(given.empty() ? launch.harness->source : given);
  } catch (const Error& error) {
    if (!given.empty()) {
      throw;
    }
    throw Error(
        fmt::format("the campaign was built with the harness {}, which is gone; pass --harness "
                    "with where it is now ({})",
                    describe(*launch.harness), error.what()));
  }
  if (launch.harness && !harness.identity.name.empty() &&
      harness.identity.name != launch.harness->name) {
    throw Error(
        fmt::format("the campaign was built with the harness `{}`, and {} is `{}`; pass --harness "
                    "with a version of `{}`",
                    launch.harness->name, harness.identity.source,
                    printable(harness.identity.name), launch.harness->name));
  }
  return_to_launch_directory(launch);
  expect_ready(harness, {module});
  services.log("  Harness: " + describe(harness.identity));
  if (launch.harness && launch.harness->hash != harness.identity.hash) {
    services.log("  Built with: " + describe(*launch.harness));
  }
  return harness;
}

std::vector<SandboxRule> rules_around(const CampaignReader& campaign) {
  const Launch& launch = *campaign.state().launch;
  std::vector<SandboxRule> rules{{Access::hidden, campaign.layout().root}};
  for (const std::string& path : launch.hidden) {
    rules.push_back({Access::hidden, path});
  }
  for (const fs::path& path : dotenv_files_of(launch)) {
    rules.push_back({Access::hidden, path});
  }
  return rules;
}

int next_number(const fs::path& folder) {
  int last = 0;
  std::error_code none;
  for (const auto& entry : fs::directory_iterator(folder, none)) {
    last = std::max(last,
                    static_cast<int>(std::strtol(entry.path().filename().c_str(), nullptr, 10)));
  }
  return last + 1;
}

Followup::Followup(const Services& services, const CampaignReader& campaign, std::string module,
                   const FollowupChoice& choice)
    : services_(services),
      campaign_(campaign),
      module_(std::move(module)),
      harness_(harness_for(services, *campaign.state().launch, choice.harness, module_)),
      choice_(choose(services, *campaign.state().launch, module_, choice)),
      stage_(services, choice_.stage),
      agent_(choose_agent(services, {choice_.host, choice_.host_options, choice_.model,
                                     choice.agent.unconfined})) {
  expect_supported(agent_, harness_, module_);
  return_to_launch_directory(*campaign.state().launch);
  services.log(printable(
      fmt::format("  Host: {}{}", describe(agent_), agent_.confined ? "" : ", NOT confined")));
}

std::string Followup::mask(std::string text) const {
  Variables known;
  add_credentials_in_reach(services_, agent_, harness_, dotenv_files_of(*campaign_.state().launch),
                           known);
  return without_secrets(std::move(text), known);
}

StageContext Followup::context() const {
  const State& state = campaign_.state();
  const Launch& launch = *state.launch;
  return {.module = module_,
          .seed = launch.seed,
          .objective = launch.brief.objective,
          .measured_by = launch.brief.measured_by,
          .target = launch.brief.target,
          .maximize = launch.maximize,
          .evaluation_command = state.setup.value_or(SetUp()).evaluation_command,
          .has_guidance = harness_.modules.at(module_).has_content(),
          .tries = 3,
          .best = state.attempt(state.best).facts()};
}

StageStep Followup::run(StageContext context, const Place& place,
                        const std::function<std::string(const StageStep&)>& check) const {
  while (context.answers.size() < most_sessions) {
    const std::string name =
        fmt::format("{}/{}/{}", module_, place.number, context.answers.size() + 1);
    context.output = campaign_.layout().session(name) / "out/output";
    StageStep step = stage_.step(context);
    if (!step.failure.empty() || !step.malformed.empty()) {
      throw Error(printable(one_line(step.failure + step.malformed, 2000)));
    }
    if (!step.prompt.empty()) {
      context.answers.push_back(hold_session(name, place, step.prompt));
      context.objection.clear();
      continue;
    }
    // It has heard the objection, and gives its result all the same.
    if (!context.objection.empty()) {
      return step;
    }
    context.objection = check(step);
    if (context.objection.empty()) {
      return step;
    }
  }
  throw Error(fmt::format("the stage {} asked for over {} sessions; mend it, or pass --stage",
                          choice_.stage, most_sessions));
}

StageAnswer Followup::hold_session(const std::string& name, const Place& place,
                                   const std::string& prompt) const {
  const fs::path folder = campaign_.layout().session(name);
  const UntrustedFolder directory(place.directory);
  directory.write(task_name, read_file(campaign_.layout().root / task_name), 0444);
  SessionSpec spec{name,
                   module_,
                   harness_,
                   place.directory,
                   folder,
                   folder / "out/output",
                   60 * choice_.minutes,
                   rules_around(campaign_),
                   place.readable,
                   place.variables};
  for (const fs::path& path : place.readable) {
    spec.rules.push_back({Access::read, path});
  }
  services_.log("  Session: " + name);
  const HostOutcome outcome = run_session(services_, agent_, spec, prompt);
  discard_home(services_, folder);
  directory.remove(task_name);
  services_.stop_if_cancelled();
  if (const std::string used = describe(outcome.usage); !used.empty()) {
    services_.log("    It used " + used);
  }
  const auto& failure = outcome.failure;
  const std::string why =
      failure ? mask(fmt::format("the session {} failed ({}): {}", name, name_of(failure->cause),
                                 clipped(failure->message, 2000)))
              : "";
  if (failure && (failure->cause == Cause::login || failure->cause == Cause::limit)) {
    throw Error(printable(why));
  }
  const auto file =
      UntrustedFolder(spec.output.parent_path()).read(spec.output.filename(), longest_answer);
  return {mask(clipped(outcome.answer, longest_answer)),
          file ? std::optional(mask(*file)) : std::nullopt, why,
          failure && failure->cause == Cause::deadline};
}

}  // namespace hame::campaign
