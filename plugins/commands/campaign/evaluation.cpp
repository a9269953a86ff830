#include "evaluation.hpp"

#include <fmt/format.h>

#include <hame/base/text.hpp>
#include <hame/journal/describe.hpp>
#include <hame/session/surroundings.hpp>

#include "score.hpp"
#include "stand.hpp"

namespace hame::campaign {
namespace {

constexpr size_t most_output = size_t{1} << 20;

class Slot {
 public:
  explicit Slot(Campaign& campaign) : slots_(campaign.evaluation_slots) {
    do {
      campaign.halt_if_asked();
    } while (!slots_.try_acquire_for(std::chrono::milliseconds(100)));
  }
  Slot(const Slot&) = delete;
  Slot& operator=(const Slot&) = delete;
  ~Slot() { slots_.release(); }

 private:
  std::counting_semaphore<>& slots_;
};

struct Output {
  JobStatus status;
  std::string out;
  std::string err;
};

Output run_evaluator(Lane& lane, const Stand& stand, const std::string& command, uint32_t seed) {
  const Campaign& campaign = lane.campaign();
  const Agent& agent = campaign.crew.at("implementation").agent;
  const fs::path directory = lane.checkout().folder();
  const fs::path scratch = lane.scratch();
  fs::create_directories(scratch / "home");
  fs::create_directories(scratch / "tmp");
  Surroundings around =
      surroundings_without_host(campaign.services, agent,
                                {campaign.harness, directory, UntrustedFolder(scratch / "home"),
                                 scratch / "tmp", stand.rules()});
  around.environment["HAME_SEED"] = std::to_string(seed);
  for (const auto& [name, value] : stand.variables()) {
    around.environment[name] = value;
  }
  const std::vector<std::string> words{"/bin/sh", "-c", command};
  const Job job{.command = agent.confined ? confined(words, around.environment, directory,
                                                     scratch / "tmp", around.rules)
                                          : words,
                .directory = directory,
                .environment = around.environment,
                .output = scratch / "stdout",
                .errors = scratch / "stderr",
                .folder = scratch / "job",
                .seconds = 60 * campaign.launch.evaluation_minutes};
  const std::string handle = agent.runner.start(job);
  lane.note_job(handle);
  JobStatus status;
  while (!(status = agent.runner.poll(handle, 0.1)).has_ended()) {
    if (campaign.services.cancelled()) {
      agent.runner.cancel(handle);
    }
  }
  if (status.state == JobState::cancelled) {
    campaign.halt_if_asked();
  }
  const auto take = [&](const fs::path& path) {
    std::string text = fs::exists(path) ? read_tail(path, most_output) : "";
    fs::remove(path);
    return campaign.secrets.mask(std::move(text));
  };
  return {status, take(job.output), take(job.errors)};
}

Measured read_run(const Campaign& campaign, const Output& output, const Stand& stand) {
  const JobStatus& status = output.status;
  if (status.state == JobState::timed_out) {
    return {.failure = "the evaluator was still running after " +
                       describe_seconds(60 * campaign.launch.evaluation_minutes)};
  }
  if (status.state != JobState::exited) {
    return {.failure = "the evaluator was killed"};
  }
  if (status.exit_code != 0) {
    return {.failure = fmt::format("the evaluator exited with {}", status.exit_code)};
  }
  return read_score(output.out, UntrustedFolder(stand.evaluator_folder()).read(result_name));
}

std::string ending_of(std::string_view text) {
  constexpr size_t shown = 1000;
  text = trim(text);
  return text.empty()
             ? ""
             : fmt::format("\n{}", text.substr(text.size() - std::min(text.size(), shown)));
}

void measure(Lane& lane, const Attempt& attempt, const std::string& series) {
  Campaign& campaign = lane.campaign();
  const bool is_holdout = series == holdout_series;
  const fs::path evaluator =
      is_holdout ? fs::path(campaign.launch.holdout) : campaign.layout.root / evaluation_name;
  const std::string command = is_holdout ? evaluator_command(evaluator, campaign.launch)
                                         : campaign.journal.state()->setup->evaluation_command;
  const Slot slot(campaign);
  campaign.journal.append(attempt.number, EvaluationBegan{series});
  const size_t index = attempt.series.at(series).size();
  lane.checkout().reset(attempt.work.value().commit);
  lane.checkout().lend_history(attempt.branch(), attempt.work->commit);
  const Stand stand(campaign, lane.checkout().folder(), lane.scratch(), evaluator);
  // Each attempt's first run has the same seed, and so on, so that they meet the same cases.
  const Output output =
      run_evaluator(lane, stand, command, campaign.seed_for(fmt::format("{} {}", series, index)));
  Measured run = read_run(campaign, output, stand);
  // A candidate that ends the evaluator early could leave a last line of its own.
  if (const std::string metric = campaign.journal.state()->metric;
      run.failure.empty() && !is_holdout && !metric.empty() && run.metric != metric) {
    run.failure =
        fmt::format("the evaluator's last line names `{}`, not `{}`", run.metric, metric);
  }
  if (const std::string path = stand.find_change(); !path.empty()) {
    campaign.journal.append(attempt.number, Tampered{path});
    run.failure = path + " was changed during the evaluation";
  } else if (!run.failure.empty()) {
    run.failure += ending_of(output.out) + ending_of(output.err);
  }
  if (is_holdout || (series == search_series && (index == 0 || !run.failure.empty()))) {
    // The holdout's output stays out of the folder that judges read.
    write_file(
        is_holdout ? campaign.layout.holdout() / (attempt.branch() + ".txt")
                   : campaign.layout.attempt(attempt.branch()) / output_name,
        (output.err.empty() ? "" : "[stderr]\n" + output.err + "\n[stdout]\n") + output.out);
  }
  run.series = series;
  run.seconds = output.status.seconds;
  campaign.journal.append(attempt.number, run);
}

}  // namespace

Series series_of(Lane& lane, const Attempt& attempt, const std::string& name) {
  return {[&attempt, name] {
            const auto found = attempt.series.find(name);
            return found == attempt.series.end() ? Runs() : found->second;
          },
          [&lane, &attempt, name] { measure(lane, attempt, name); }};
}

}  // namespace hame::campaign
