// A runner is a class with
//
//   void check(const Services&, const Job&);  // optional
//   std::string start(const Services&, const Job&);
//   JobStatus poll(const Services&, const std::string& handle, double seconds);
//   void cancel(const Services&, const std::string& handle);
//
// and `HAME_RUNNER(Class, "name", "summary");`. Callers use `Runner`. Both link hame::process.
#pragma once

#include <functional>
#include <map>

#include <hame/abi/runner.h>
#include <hame/codec.hpp>
#include <hame/plugin.hpp>
#include <hame/services.hpp>

namespace hame {

// Paths are absolute.
struct Job {
  std::vector<std::string> command;
  std::string directory;
  std::map<std::string, std::string> environment;  // all of it; it may hold secrets
  std::string input = "/dev/null";
  std::string output = "/dev/null";  // written as the job runs, as `errors` is
  std::string errors = "/dev/null";
  std::string folder;     // for the runner's own files about this job
  double seconds = 0;     // 0 for no limit
  bool detached = false;  // else the job ends when the process that started it does
};

enum class JobState { queued, running, exited, timed_out, cancelled, lost };

struct JobStatus {
  JobState state = JobState::running;
  int exit_code = 0;   // 128 + N after signal N
  double seconds = 0;  // how long it ran, once it has ended
  std::string detail;  // why it ended so, if the runner can say

  bool has_ended() const { return state > JobState::running; }
};

class Runner {
 public:
  // Main thread.
  Runner(const Services& services, const std::string& name)
      : services_(services.table()),
        table_(&services.find<hame_runner>("runner", name, HAME_RUNNER_INTERFACE)),
        id_("runner-" + name) {}

  void check(const Job& job) const {
    ask([&](hame_sink, hame_sink error) {
      return table_->check(services_, abi::borrow(abi::to_wire(job)), error);
    });
  }

  std::string start(const Job& job) const {
    return ask([&](hame_sink handle, hame_sink error) {
      return table_->start(services_, abi::borrow(abi::to_wire(job)), handle, error);
    });
  }

  JobStatus poll(const std::string& handle, double seconds) const {
    const std::string reply = ask([&](hame_sink status, hame_sink error) {
      return table_->poll(services_, abi::borrow(handle), seconds, status, error);
    });
    return abi::blaming(id_, [&] { return abi::from_wire<JobStatus>(reply); });
  }

  void cancel(const std::string& handle) const {
    ask([&](hame_sink, hame_sink error) {
      return table_->cancel(services_, abi::borrow(handle), error);
    });
  }

 private:
  std::string ask(const std::function<int(hame_sink reply, hame_sink error)>& call) const {
    return abi::blaming(id_, [&] { return abi::reply_of(call); });
  }

  const hame_services* services_;
  const hame_runner* table_;
  std::string id_;
};

namespace abi {

template <class Plugin>
inline constexpr hame_runner runner_table{
    [](const hame_services* services, hame_text job, hame_sink error) {
      return guarded(error, [&] {
        if constexpr (requires { &Plugin::check; }) {
          Plugin{}.check(Services(services), from_wire<Job>(view(job)));
        }
      });
    },
    [](const hame_services* services, hame_text job, hame_sink handle, hame_sink error) {
      return guarded(error, [&] {
        write(handle, Plugin{}.start(Services(services), from_wire<Job>(view(job))));
      });
    },
    [](const hame_services* services, hame_text handle, double seconds, hame_sink status,
       hame_sink error) {
      return guarded(error, [&] {
        write(status,
              to_wire(Plugin{}.poll(Services(services), std::string(view(handle)), seconds)));
      });
    },
    [](const hame_services* services, hame_text handle, hame_sink error) {
      return guarded(error,
                     [&] { Plugin{}.cancel(Services(services), std::string(view(handle))); });
    }};

}  // namespace abi
}  // namespace hame

#define HAME_RUNNER(Class, name, summary) \
  HAME_PLUGIN("runner", name, summary, HAME_RUNNER_INTERFACE, &::hame::abi::runner_table<Class>)
