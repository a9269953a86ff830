#include <thread>

#include <fmt/format.h>

#include <hame/base/environment.hpp>
#include <hame/process/forked_work.hpp>
#include <hame/runner.hpp>

#include "suite.hpp"

namespace hame::plugin {
namespace {

using namespace std::chrono_literals;

enum class Starter : uint8_t { this_process, one_that_ends };

class Started {
 public:
  Started(const Subject& subject, const std::string& script, double seconds,
          Starter starter = Starter::this_process)
      : runner_(subject.services, subject.plugin.name) {
    const auto& table = subject.table<hame_runner>(HAME_RUNNER_INTERFACE);
    expect(table.check && table.start && table.poll && table.cancel,
           "a function of its table is NULL");
    const fs::path here = fs::current_path();
    Job job{{"/bin/sh", "-c", script},
            here,
            current_variables(),
            here / "in",
            here / "out",
            here / "err",
            here / "job",
            seconds,
            true};
    job.environment["WORD"] = "two words";
    write_file(job.input, "given\n");
    if (std::string why;
        abi::guarded(abi::sink_into(why), [&] { runner_.check(job); }) != HAME_OK) {
      throw Skipped("it cannot run here: " + why);
    }
    const auto start = [&] { return runner_.start(job); };
    handle_ = starter == Starter::this_process ? start() : ForkedWork(start).result();
  }

  JobStatus finish() const {
    JobStatus status;
    while (!(status = runner_.poll(handle_, 0.1)).has_ended()) {
    }
    return status;
  }

  void cancel_once_it_runs() const {
    while (!fs::exists("began")) {
      expect(!runner_.poll(handle_, 0.02).has_ended(), "the job ended early");
    }
    runner_.cancel(handle_);
  }

 private:
  Runner runner_;
  std::string handle_;
};

// A background process of the job adds to a file for as long as it lives, up to a minute.
constexpr const char* leaves_a_child =
    "(for i in $(seq 1200); do echo >> alive; sleep 0.05; done) & until [ -e alive ]; do :; done; "
    ": > began; ";

void expect_nothing_left() {
  std::this_thread::sleep_for(100ms);
  const auto size = fs::file_size("alive");
  std::this_thread::sleep_for(250ms);
  expect(fs::file_size("alive") == size, "a process of the job outlives it");
}

}  // namespace

Checks runner_checks() {
  return {{"a job has its files, its variables and its exit code",
           [](const Subject& subject) {
             const Started job(
                 subject, R"(read line; echo "$line $WORD"; echo oops >&2; : > made; exit 7)", 0);
             const JobStatus status = job.finish();
             expect(status.state == JobState::exited && status.exit_code == 7,
                    fmt::format("it exited with 7, and the status is {}", abi::to_wire(status)));
             expect(read_file("out") == "given two words\n" && read_file("err") == "oops\n" &&
                        fs::exists("made"),
                    "its stdin, output, environment or directory was not the job's");
             expect(job.finish().exit_code == 7, "a second poll must give the same status");
           }},
          {"a job's processes end with it",
           [](const Subject& subject) {
             Started(subject, leaves_a_child, 0).finish();
             expect_nothing_left();
           }},
          {"a detached job outlives its starter, and another process can poll it",
           [](const Subject& subject) {
             const JobStatus status =
                 Started(subject, "sleep 0.3; exit 7", 0, Starter::one_that_ends).finish();
             expect(status.state == JobState::exited && status.exit_code == 7,
                    fmt::format("a resume would lose it: it exits with 7, and the status is {}",
                                abi::to_wire(status)));
           }},
          {"it keeps the time limit",
           [](const Subject& subject) {
             expect(Started(subject, "sleep 10", 0.2).finish().state == JobState::timed_out,
                    "the state must be timed_out");
           }},
          {"it cancels", [](const Subject& subject) {
             const Started job(subject, leaves_a_child + std::string("sleep 10"), 0);
             job.cancel_once_it_runs();
             expect(job.finish().state == JobState::cancelled, "the state must be cancelled");
             expect_nothing_left();
           }}};
}

}  // namespace hame::plugin
