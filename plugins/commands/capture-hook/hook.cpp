// `hame capture hook HOST`, which `hame-hook` runs when no daemon has taken a payload.
#include <fmt/format.h>

#include <hame/base/environment.hpp>
#include <hame/command.hpp>
#include <hame/host.hpp>
#include <hame/store/recorder.hpp>

namespace hame {
namespace {

struct HookCommand {
  static int run(const Services& services, Arguments arguments) {
    if (arguments.back() == std::string_view("--help")) {
      std::puts(
          "Usage: hame capture hook HOST\n\nRecords the hook payload on stdin. `hame-hook` calls "
          "this.");
      return HAME_OK;
    }
    const std::string capture = variable("JDSL_CAPTURE_ID");
    if (arguments.size() != 3 || *arguments[2] == '-' || capture.empty()) {
      throw UsageError(
          "hosts call `hame-hook HOST`, with JDSL_CAPTURE_ID set and a payload on stdin");
    }
    std::vector<EventBatch> batches =
        Host(services, arguments[2]).read_events(read_standard_input());
    Recorder recorder(services);
    // Whoever can open the store needs no token, but another capture's shows a mix-up.
    if (const std::string token = variable("JDSL_CAPTURE_TOKEN");
        !token.empty() && recorder.capture_of_token(token) != capture) {
      throw Error(
          fmt::format("JDSL_CAPTURE_TOKEN is not that of the capture '{}' in this store; "
                      "`hame capture start` prints both",
                      capture));
    }
    recorder.record(capture, std::move(batches), variable("HAME_DELIVERY"));
    return HAME_OK;
  }
};

}  // namespace
}  // namespace hame

HAME_COMMAND(hame::HookCommand, "capture-hook", "Record one hook payload; hame-hook calls this");
