#include "evaluator_job.hpp"

#include <fmt/format.h>

#include <hame/base/text.hpp>
#include <hame/session/surroundings.hpp>

namespace hame::campaign {
namespace {

constexpr size_t most_output = size_t{1} << 20;
constexpr int most_tries = 4;

std::string start_job(Lane& lane, const Stand& stand, const EvaluatorRun& run) {
  const Campaign& campaign = lane.campaign();
  const Agent& agent = campaign.crew.at("implementation").agent;
  const fs::path directory = lane.checkout().folder();
  const fs::path scratch = lane.scratch();
  fs::create_directories(scratch / "home");
  fs::create_directories(scratch / "tmp");
  std::vector<KnownHost> hosts = agent.other_hosts;
  hosts.push_back(agent.host);
  Surroundings around =
      surroundings_without_host(campaign.services, hosts,
                                {campaign.harness, directory, UntrustedFolder(scratch / "home"),
                                 scratch / "tmp", stand.rules(), stand.variables()});
  around.environment["HAME_SEED"] = std::to_string(campaign.seed_for(run.name));
  const std::vector<std::string> words{"/bin/sh", "-c", run.command};
  return campaign.runner.start({.command = agent.confined
                                               ? confined(words, around.environment, directory,
                                                          scratch / "tmp", around.rules)
                                               : words,
                                .directory = directory,
                                .environment = around.environment,
                                .output = scratch / "stdout",
                                .errors = scratch / "stderr",
                                .folder = scratch.parent_path() / "evaluation",
                                .seconds = 60 * campaign.launch.evaluation_minutes,
                                .detached = campaign.launch.evaluates_elsewhere()});
}

Output wait_for_job(Lane& lane, const std::string& handle) {
  Campaign& campaign = lane.campaign();
  JobStatus status = campaign.runner.poll(handle, 0);
  if (status.state == JobState::queued) {
    const Workers resting(campaign.journal, -1);
    while ((status = campaign.runner.poll(handle, 0.1)).state == JobState::queued) {
      campaign.halt_if_asked();
    }
  }
  for (; !status.has_ended(); status = campaign.runner.poll(handle, 0.1)) {
    if (campaign.services.cancelled()) {
      campaign.runner.cancel(handle);
    }
  }
  if (status.state == JobState::cancelled) {
    campaign.halt_if_asked();
  }
  const auto text_of = [&](const char* name) {
    const fs::path path = lane.scratch() / name;
    return campaign.secrets.mask(fs::exists(path) ? read_tail(path, most_output) : "");
  };
  return {status, text_of("stdout"), text_of("stderr")};
}

// Why the cluster, and not the attempt, is to blame; or "".
std::string fault_of_cluster(const Launch& launch, const Output& output) {
  const JobStatus& status = output.status;
  if (status.state == JobState::lost || status.state == JobState::cancelled) {
    return status.detail.empty() ? "its job was lost" : status.detail;
  }
  return launch.confined && status.exit_code == 1 && output.err.starts_with("bwrap: ")
             ? fmt::format("its node cannot confine it ({})", trim(output.err.substr(0, 300)))
             : "";
}

}  // namespace

std::pair<Stand, Output> run_evaluator(Lane& lane, const EvaluatorRun& run) {
  Campaign& campaign = lane.campaign();
  const bool is_detached = campaign.launch.evaluates_elsewhere();
  const std::string branch = run.attempt.branch();
  const std::string purpose = branch + " " + run.name;
  for (int tries = 1;; ++tries) {
    std::string handle = tries == 1 ? lane.detached_job().handle_for(purpose) : "";
    if (handle.empty()) {
      lane.reset(run.attempt.work.value().commit);
      lane.checkout().lend_history(branch, run.attempt.work->commit);
    }
    const Stand stand(campaign, lane.checkout().folder(), lane.scratch(), run.evaluator,
                      !handle.empty());
    if (!handle.empty()) {
      campaign.services.log(fmt::format("The evaluation of {} is taken over.", branch));
    } else if (handle = start_job(lane, stand, run); is_detached) {
      lane.detached_job().remember(purpose, handle);
    } else {
      lane.note_job(handle);
    }
    const Output output = wait_for_job(lane, handle);
    const std::string fault =
        is_detached ? printable(fault_of_cluster(campaign.launch, output)) : "";
    // An attempt could print what bwrap does, and must not stop the campaign by that.
    const bool may_be_feigned = output.status.state == JobState::exited && run.attempt.number > 0;
    if (fault.empty() || (tries == most_tries && may_be_feigned)) {
      return {stand, output};
    }
    if (tries == most_tries) {
      throw Error(fmt::format("{} could not be evaluated in {} tries: {}. Mend that, and resume",
                              branch, tries, fault));
    }
    campaign.services.log(fmt::format("{} is evaluated again: {}", branch, fault));
  }
}

}  // namespace hame::campaign
