#include "evaluation.hpp"

#include <fmt/format.h>

#include <hame/base/text.hpp>
#include <hame/base/untrusted_folder.hpp>
#include <hame/journal/describe.hpp>

#include "evaluator_job.hpp"
#include "score.hpp"

namespace hame::campaign {
namespace {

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

Measured read_run(const Campaign& campaign, const Output& output, const Stand& stand) {
  const JobStatus& status = output.status;
  if (status.state == JobState::exited && status.exit_code == 0) {
    return read_score(output.out, UntrustedFolder(stand.evaluator_folder()).read(result_name));
  }
  return {.failure = !status.detail.empty() ? "the evaluator was killed: " + status.detail
                     : status.state == JobState::timed_out
                         ? "the evaluator was still running after " +
                               describe_seconds(60 * campaign.launch.evaluation_minutes)
                     : status.state == JobState::exited
                         ? fmt::format("the evaluator exited with {}", status.exit_code)
                         : "the evaluator was killed"};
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
  // Each attempt's first run has the same seed, and so on, so that they meet the same cases.
  const auto [stand, output] =
      run_evaluator(lane, {attempt, fmt::format("{} {}", series, index), evaluator, command});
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
  lane.detached_job().forget();
  // They are not masked.
  fs::remove(lane.scratch() / "stdout");
  fs::remove(lane.scratch() / "stderr");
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
