#include <array>
#include <atomic>
#include <csignal>
#include <cstdio>
#include <thread>

#include <sys/wait.h>
#include <unistd.h>

#include <hame/base/clock.hpp>
#include <hame/error.hpp>
#include <hame/mcp/transport.hpp>
#include <hame/process/spawn.hpp>

namespace hame::mcp {
namespace {

struct Pipe {
  Pipe() {
    std::array<int, 2> ends{-1, -1};
    std::ignore = pipe2(ends.data(), O_CLOEXEC);  // a failure shows when the server is started
    reading.emplace("a pipe", Adopted{ends[0]});
    writing.emplace("a pipe", Adopted{ends[1]});
  }

  std::optional<File> reading;
  std::optional<File> writing;
};

class StdioTransport : public Transport {
 public:
  StdioTransport(const ToolServer& server, Listener listener) {
    Program program{.command = server.args, .directory = server.cwd};
    program.command.insert(program.command.begin(), server.command);
    for (const auto& [name, value] : server.env) {
      program.environment[name] = value;
    }
    std::signal(SIGPIPE, SIG_IGN);
    pid_ = spawn(program, {{input_.reading->descriptor(), 0}, {output_.writing->descriptor(), 1}},
                 false);
    input_.reading.reset();
    output_.writing.reset();
    reader_ = std::thread([this, listener = std::move(listener)] {
      std::string fault;
      abi::guarded(abi::sink_into(fault), [&] {
        LineStream lines(output_.reading->descriptor());
        // The server's own children may keep its output open.
        while (const auto line = lines.next([&] { return has_exited(); })) {
          listener(*line);
        }
      });
      if (!fault.empty()) {
        std::fprintf(stderr, "hame: the MCP server is no longer read: %s\n", fault.c_str());
      }
      has_ended_ = true;
    });
  }

  ~StdioTransport() override {
    constexpr double grace_seconds = 2;
    if (reader_.joinable()) {
      const Stopwatch watch;
      end([&] { return watch.seconds() > grace_seconds; });
    }
  }

  void send(std::string_view message) override {
    std::string ignored;  // the server has gone, which its reader will tell
    abi::guarded(abi::sink_into(ignored),
                 [&] { input_.writing->write(std::string(message) + '\n'); });
  }

  bool has_ended() const override { return has_ended_; }
  int finish(const StopTest& should_stop) override { return end(should_stop); }

 private:
  bool has_exited() const {
    siginfo_t about{};
    return waitid(P_PID, static_cast<id_t>(pid_), &about, WEXITED | WNOHANG | WNOWAIT) != 0 ||
           about.si_pid != 0;
  }

  int end(const StopTest& should_stop) {
    input_.writing.reset();
    while (!has_exited() && !should_stop()) {
      wait_for_exit(pid_, 0.05);
    }
    for (const int signal : {SIGTERM, SIGKILL}) {
      kill(pid_, signal);
      wait_for_exit(pid_, 1);
    }
    reader_.join();
    int status = 0;
    waitpid(pid_, &status, 0);
    return exit_code_of(status);
  }

  Pipe input_;
  Pipe output_;
  pid_t pid_;
  std::atomic<bool> has_ended_ = false;
  std::thread reader_;
};

}  // namespace

std::unique_ptr<Transport> connect_stdio(const ToolServer& server, Listener listener) {
  return std::make_unique<StdioTransport>(server, std::move(listener));
}

}  // namespace hame::mcp
