#include "supervisor.hpp"

#include <array>
#include <csignal>
#include <thread>

#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include <hame/base/clock.hpp>
#include <hame/base/text.hpp>
#include <hame/base/tree.hpp>
#include <hame/followup/followup.hpp>
#include <hame/session/surroundings.hpp>

#include "mask.hpp"
#include "port.hpp"

namespace hame::deploy {
namespace {

using namespace std::chrono_literals;

constexpr const char* lock_name = "supervisor";  // it holds the process's id
constexpr const char* log_name = "service.log";
constexpr const char* old_log_name = "service.log.1";
constexpr size_t largest_log = size_t{10} << 20;
constexpr int most_failed_starts = 3;

// The service writes to a pipe, so that no value of its variables reaches the disk.
class Log {
 public:
  Log(const fs::path& folder, Variables secrets) : folder_(folder), secrets_(std::move(secrets)) {
    fs::remove(pipe());
    mkfifo(pipe().c_str(), 0600);
    reader_.emplace(pipe(), O_RDWR | O_NONBLOCK);
  }

  fs::path pipe() const { return folder_ / "output"; }

  // True if there may be more.
  bool copy() {
    std::array<char, 1 << 16> chunk;
    const ssize_t count = read(reader_->descriptor(), chunk.data(), chunk.size());
    pending_.append(chunk.data(), static_cast<size_t>(std::max<ssize_t>(count, 0)));
    const size_t whole =
        pending_.size() > largest_log ? pending_.size() : pending_.rfind('\n') + 1;
    write(pending_.substr(0, whole));
    pending_.erase(0, whole);
    return count > 0;
  }

  void say(const std::string& news) {
    while (copy()) {
    }
    write(fmt::format("{}{}[{} hame] {}\n", pending_, pending_.empty() ? "" : "\n", utc_text(),
                      news));
    pending_.clear();
  }

 private:
  void write(std::string lines) const {
    std::string ignored;  // a full disk must not take the service down
    abi::guarded(abi::sink_into(ignored), [&] {
      if (!lines.empty()) {
        File log(folder_ / log_name, O_WRONLY | O_CREAT | O_APPEND);
        log.write(masked(std::move(lines), secrets_));
        if (log.size() > largest_log) {
          fs::rename(log.path(), folder_ / old_log_name);
        }
      }
    });
  }

  fs::path folder_;
  Variables secrets_;
  std::optional<File> reader_;
  std::string pending_;
};

Job job_for(const Services& services, const campaign::CampaignReader& campaign,
            const Deployment& deployment, Variables environment) {
  const fs::path state = deployment.state_folder();
  remove_tree(state / "tmp");
  fs::create_directories(state / "tmp");
  fs::create_directories(state / "home");
  std::vector<SandboxRule> rules = campaign::rules_around(campaign);
  for (const fs::path& folder : shared_folders(campaign.layout())) {
    rules.push_back({Access::read, folder});
  }
  Surroundings around = surroundings_without_host(
      services, known_hosts(services),
      {no_harness(), deployment.app(), UntrustedFolder(state / "home"), state / "tmp", rules});
  environment.merge(
      Variables{{"HOST", "127.0.0.1"}, {"PORT", std::to_string(deployment.record.port)}});
  // Of the user's variables, a service that others can call gets only these.
  for (const char* name : {"PATH", "HOME", "TMPDIR", "LANG", "LC_ALL", "TZ", "LD_LIBRARY_PATH",
                           "CUDA_VISIBLE_DEVICES"}) {
    environment.insert(around.environment.extract(name));
  }
  std::vector<std::string> words{deployment.app() / "serve"};
  if (deployment.record.confined) {
    // SIGTERM is for the service. If bwrap took it, the service would be killed at once.
    words.insert(words.begin(),
                 {"/usr/bin/env", "--default-signal=TERM", "/bin/sh", "-c", "exec \"$0\""});
    words = confined(words, environment, deployment.app(), state / "tmp", around.rules);
    words.insert(words.begin(), {"/usr/bin/env", "--ignore-signal=TERM"});
  }
  return {.command = words,
          .directory = deployment.app(),
          .environment = environment,
          .folder = state / "job"};
}

// One that never comes to listen is given up. One that has served is started again for ever.
void keep_running(const Services& services, const Runner& runner, const Job& job, int port,
                  Log& log) {
  for (int failed_starts = 0;
       failed_starts < most_failed_starts && !services.cancelled() && fs::exists(job.directory);) {
    const std::string handle = runner.start(job);
    bool has_listened = false;
    JobStatus status;
    while (!(status = runner.poll(handle, log.copy() ? 0 : 0.05)).has_ended()) {
      has_listened = has_listened || is_listening(port);
      if (services.cancelled()) {
        runner.cancel(handle);
      }
    }
    failed_starts = has_listened ? 0 : failed_starts + 1;
    log.say(services.cancelled() ? "stopped"
                                 : fmt::format("the service exited with {}", status.exit_code));
    std::this_thread::sleep_for(services.cancelled() ? 0ms : 200ms);
  }
}

void start(const Services& services, const campaign::CampaignReader& campaign,
           const Deployment& deployment) {
  File lock(deployment.state_folder() / lock_name, O_RDWR | O_CREAT);
  if (!lock.lock_soon()) {
    throw Error("it is running already");
  }
  Variables secrets;
  for (const std::string& name : deployment.record.variables) {
    secrets[name] = variable(name);
  }
  Log log(deployment.state_folder(), secrets);
  Job job = job_for(services, campaign, deployment, secrets);
  job.output = job.errors = log.pipe();
  const Runner runner(services, "local");
  lock.truncate(0);
  const pid_t supervisor = fork();
  if (supervisor == 0) {
    setsid();
    const File nothing("/dev/null", O_RDWR);
    for (const int standard : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
      dup2(nothing.descriptor(), standard);
    }
    std::string fault;
    if (abi::guarded(abi::sink_into(fault), [&] {
          lock.write(std::to_string(getpid()));
          keep_running(services, runner, job, deployment.record.port, log);
        }) != HAME_OK) {
      log.say(fault);
    }
    _exit(0);
  }
  fmt::print("{}\n", loopback_url(deployment.record.port));
}

}  // namespace

std::vector<fs::path> shared_folders(const campaign::Layout& layout) {
  std::vector<fs::path> folders{layout.root / campaign::data_name,
                                layout.root / campaign::prepared_name};
  std::erase_if(folders, [](const fs::path& folder) { return !fs::exists(folder); });
  return folders;
}

int supervise(const Services& services, const campaign::CampaignReader& campaign,
              const Deployment& deployment, const std::string& verb) {
  const fs::path state = deployment.state_folder();
  // While the lock is held, the id in it is still that process's.
  const auto is_running = [&] {
    return fs::exists(state / lock_name) && File(state / lock_name).is_locked_by_another();
  };
  if (verb == "start") {
    start(services, campaign, deployment);
  } else if (verb == "stop") {
    // A second signal would end the supervisor before the service.
    for (bool is_told = false; is_running(); std::this_thread::sleep_for(10ms)) {
      const std::string id = read_file(state / lock_name);
      is_told = is_told || (!id.empty() && kill(std::stoi(id), SIGTERM) == 0);
    }
  } else if (verb == "logs") {
    for (const char* name : {old_log_name, log_name}) {
      fmt::print("{}", fs::exists(state / name) ? read_tail(state / name, largest_log / 2) : "");
    }
  }
  return verb != "status" || is_running() ? HAME_OK : HAME_FAILED;
}

}  // namespace hame::deploy
