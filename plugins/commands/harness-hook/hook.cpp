// `hame harness hook TABLE [HOST]`, which hosts call with a payload on stdin. Without HOST, the
// payload has a harness's shape, and the answer is a HookDecision.
#include <fmt/format.h>

#include <hame/base/text.hpp>
#include <hame/command.hpp>
#include <hame/host.hpp>

#include "dispatch.hpp"

namespace hame {
namespace {

std::string answer_host(const HookTable& table, const Host& host, const std::string& text) {
  const ValueTable values;
  HookDecision decision;
  for (const Value payload : host.read_hook(values, text).items()) {
    const std::string_view event = payload["hook_event_name"].text();
    if (event == "SessionStart") {
      log_line(table, values.object({{"type", values.string(hooks_loaded)}}));
    }
    if (contains(table.host_events, event) && !(decision.blocked && event == "SubagentStart")) {
      dispatch(table, payload, decision);
    }
  }
  return host.answer_hook(text, decision);
}

struct HookCommand {
  static int run(const Services& services, Arguments arguments) {
    const Arguments words = arguments.subspan(2);
    if (words.size() == 1 && words[0] == std::string_view("--help")) {
      fmt::print(
          "Usage: hame harness hook TABLE [HOST]\n\nRuns a session's hooks. Its host calls "
          "this.\n");
      return HAME_OK;
    }
    // Not wrong usage: to a host, exit code 2 is a denial.
    if (words.empty() || words.size() > 2 || *words[0] == '-') {
      throw Error(
          "sessions call `hame harness hook TABLE [HOST]`; try hooks with `hame harness run`");
    }
    const HookTable table = HookTable::read(words[0]);
    const std::string payload = read_standard_input();
    if (words.size() == 2) {
      fmt::print("{}\n", answer_host(table, Host(services, words[1]), payload));
      return HAME_OK;
    }
    const ValueTable values;
    HookDecision decision;
    dispatch(table, values.parse(payload), decision);
    fmt::print("{}\n", abi::to_wire(decision));
    return HAME_OK;
  }
};

}  // namespace
}  // namespace hame

HAME_COMMAND(hame::HookCommand, "harness-hook", "Run a session's hooks; its host calls this");
