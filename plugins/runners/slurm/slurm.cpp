// The `slurm` runner. A handle is "ID FOLDER". A job is named after its folder, so an id that
// Slurm has given out again is never mistaken for it. Its result is a file that job.sh leaves
// there.
#include <csignal>
#include <thread>

#include <fmt/format.h>

#include <hame/base/clock.hpp>
#include <hame/base/digest.hpp>
#include <hame/base/text.hpp>
#include <hame/base/tree.hpp>
#include <hame/runner.hpp>

#include "cluster.hpp"

namespace hame::slurm {
namespace {

constexpr const char* script =
#include "job.sh.inc"
    ;

// How long a network file system may take to show what a node wrote.
constexpr double lag_seconds = 90;

void sleep_for(double seconds) {
  std::this_thread::sleep_for(std::chrono::duration<double>(seconds));
}

class JobFolder {
 public:
  explicit JobFolder(fs::path path) : path_(std::move(path)) {}

  std::string job_name() const { return "hame-" + sha256(path_.native()).substr(0, 16); }

  // Its owner may have been killed before it could store the handle of an earlier job.
  void begin(const Services& services, double seconds) const {
    while (has("limit") && !has("ended") && !end_all()) {
      services.stop_if_cancelled();
      sleep_for(1);
    }
    remove_tree(path_);
    write_file(path_ / "limit", fmt::to_string(seconds));
  }

  JobStatus status(const std::string& id) const {
    if (has("ended")) {
      return abi::from_wire<JobStatus>(read("ended"));
    }
    const JobStatus status = has("status." + id) ? reported(id) : inferred(id);
    if (status.state == JobState::lost) {
      cancel_all(job_name());  // in case it is only out of sight
    }
    if (status.has_ended()) {
      replace_file(path_ / "ended", abi::to_wire(status));
    }
    return status;
  }

  void cancel() const {
    if (!has("ended") && !has("cancelled")) {
      if (!cancel_all(job_name())) {
        throw Error(fmt::format("Slurm does not answer; once it does, run `scancel --name={}`",
                                job_name()));
      }
      write_file(path_ / "cancelled", "");
      fs::remove(path_ / "state");
    }
  }

 private:
  // Listing the folder makes NFS look again for a name that it did not find before.
  bool has(const std::string& name) const {
    std::error_code absent;
    return std::ranges::any_of(fs::directory_iterator(path_, absent),
                               [&](const fs::path& entry) { return entry.filename() == name; });
  }

  std::string read(const std::string& name) const {
    return has(name) ? read_file(path_ / name) : "";
  }

  double age_of(const char* name) const {
    using Clock = fs::file_time_type::clock;
    return std::abs(
        std::chrono::duration<double>(Clock::now() - fs::last_write_time(path_ / name)).count());
  }

  bool end_all() const {
    const auto states = cancel_all(job_name()) ? states_of(job_name()) : std::nullopt;
    return states &&
           std::ranges::all_of(*states, [](const auto& job) { return is_over(job.second); });
  }

  JobStatus reported(const std::string& id) const {
    const std::string line = read("status." + id);
    const double seconds = std::stod(line.substr(line.find(' '))) / 1e9;
    const double limit = std::stod(read("limit"));
    const bool is_late = limit > 0 && seconds >= limit;
    if (is_late && has("suspended")) {
      return {.state = JobState::lost, .detail = "Slurm suspended its job"};
    }
    return {is_late ? JobState::timed_out : JobState::exited, std::stoi(line), seconds};
  }

  // The controller serves everyone, so it is asked less often as a job gets older.
  std::string slurm_state(const std::string& id) const {
    const double pause = has("cancelled") ? 0.25 : std::clamp(age_of("limit") / 10, 0.5, 30.0);
    if (!has("state") || age_of("state") >= pause) {
      auto states = states_of(job_name());
      write_file(path_ / "state", states         ? (*states)[id]
                                  : has("state") ? read("state")
                                                 : "PENDING");
    }
    return read("state");
  }

  JobStatus inferred(const std::string& id) const {
    const std::string state = has("limit") ? slurm_state(id) : "";
    if (has("status." + id)) {
      return reported(id);
    }
    if (state == "SUSPENDED") {
      write_file(path_ / "suspended", "");
    }
    // A node that hangs can keep a cancelled job for good.
    if (!state.empty() && !is_over(state) &&
        !(has("cancelled") && age_of("cancelled") > lag_seconds)) {
      return {has("log") || state == "RUNNING" ? JobState::running : JobState::queued};
    }
    if (has("cancelled")) {
      return {JobState::cancelled};
    }
    if (state == "TIMEOUT") {
      return {.state = JobState::timed_out, .detail = "Slurm's own time limit ended it"};
    }
    if (state == "OUT_OF_MEMORY") {
      return {.state = JobState::exited, .exit_code = 128 + SIGKILL, .detail = "out of memory"};
    }
    if (state == "COMPLETED") {
      if (!has("completed")) {
        write_file(path_ / "completed", "");
      }
      if (age_of("completed") < lag_seconds) {
        return {JobState::running};
      }
    }
    const std::string said =
        state == "FAILED" && !has("log")
            ? fmt::format("every node must be able to write {}", path_.string())
            : std::string(trim(read("log")));
    return {.state = JobState::lost,
            .detail = fmt::format("Slurm's job {} {}{}{}", id,
                                  state.empty() ? "is gone" : "ended as " + state,
                                  said.empty() ? "" : ": ", said)};
  }

  fs::path path_;
};

JobFolder folder_of(const std::string& handle) {
  return JobFolder(handle.substr(handle.find(' ') + 1));
}

struct SlurmRunner {
  static void check(const Services& services, const Job& job) {
    if (!job.detached) {
      throw Error("the runner slurm has only detached jobs");
    }
    for (const char* program : {"sbatch", "squeue", "scancel"}) {
      if (!find_program(program)) {
        throw Error(
            fmt::format("the runner slurm needs `{}` on PATH; run hame on a login node", program));
      }
    }
    test_request(services, job.seconds);
  }

  static std::string start(const Services& services, const Job& job) {
    const JobFolder folder(job.folder);
    Batch batch{folder.job_name(),
                script,
                {job.folder, job.directory, job.input, job.output, job.errors,
                 fmt::to_string(job.seconds)},
                job.environment,
                job.seconds};
    batch.arguments.insert(batch.arguments.end(), job.command.begin(), job.command.end());
    for (;; sleep_for(1)) {
      folder.begin(services, job.seconds);
      try {
        return submit(services, batch) + " " + job.folder;
      } catch (const Unreachable& error) {
        services.stop_if_cancelled();
        services.log(fmt::format("warning: {}; waiting for it", error.what()));
      }
    }
  }

  static JobStatus poll(const Services&, const std::string& handle, double seconds) {
    for (const Stopwatch watch;; sleep_for(std::min(seconds, 0.1))) {
      JobStatus status = folder_of(handle).status(handle.substr(0, handle.find(' ')));
      if (status.has_ended() || watch.seconds() >= seconds) {
        return status;
      }
    }
  }

  static void cancel(const Services&, const std::string& handle) { folder_of(handle).cancel(); }
};

}  // namespace
}  // namespace hame::slurm

HAME_RUNNER(hame::slurm::SlurmRunner, "slurm", "Run commands as jobs of a Slurm cluster");
