// `hame harness serve`
#include <thread>

#include <hame/base/command_line.hpp>
#include <hame/value/settings.hpp>

#include "listener.hpp"

namespace hame::daemon {
namespace {

constexpr const char* summary = "Take hook payloads and events over HTTP, on this machine only";

struct Options {
  std::string host = "127.0.0.1";
  int port = 8848;
  bool json = false;
};

std::string own_token(const fs::path& file) {
  File folder(file.parent_path());
  folder.lock();
  if (!fs::exists(file)) {
    replace_file(file, random_token());
  }
  return read_file(file);
}

void serve(const Services& services, const Options& options) {
  using namespace std::chrono_literals;
  const Settings settings(services, "capture");
  Store store(services);
  const fs::path token_file = store.root() / "daemon.token";
  Routes routes(services, own_token(token_file),
                static_cast<uint64_t>(settings.number("events_per_minute", 6e6)));
  {
    const Listener listener(
        routes, options.host, options.port,
        static_cast<size_t>(settings.number("largest_request_mb", 64) * (1 << 20)));
    if (const ValueTable make; options.json) {
      fmt::print("{}\n", to_json(make.object({{"url", make.string(listener.url())},
                                              {"token_file", make.string(token_file.native())}})));
    } else {
      fmt::print("Listening on {}\nThe token for every capture is in {}\n", listener.url(),
                 token_file.string());
    }
    std::fflush(stdout);
    std::string last_fault;
    for (int tick = 0; !services.cancelled(); ++tick, std::this_thread::sleep_for(50ms)) {
      // The events stay in the inbox if this fails, as on a full disk.
      if (std::string fault;
          tick % 20 == 0 &&
          abi::guarded(abi::sink_into(fault), [&] { store.collect(); }) != HAME_OK &&
          std::exchange(last_fault, fault) != fault) {
        services.log("warning: " + fault);
      }
    }
  }
  store.collect();
}

struct ServeCommand {
  static int run(const Services& services, Arguments arguments) {
    CLI::App app(summary, "hame harness serve");
    Options options;
    app.add_option("--host", options.host, "The address")
        ->check(CLI::IsMember({"127.0.0.1", "localhost", "::1"}))
        ->capture_default_str();
    app.add_option("--port", options.port, "The port; 0 for any free one")
        ->check(from_to(0, 65535))
        ->capture_default_str();
    add_json_flag(app, options.json);
    app.callback([&] { serve(services, options); });
    run_command_line(app, arguments.subspan(1));
    return HAME_OK;
  }
};

}  // namespace
}  // namespace hame::daemon

HAME_COMMAND(hame::daemon::ServeCommand, "harness-serve", hame::daemon::summary);
