// `hame harness mcp`
#include <hame/command.hpp>
#include <hame/mcp/server.hpp>
#include <hame/process/own_verb.hpp>
#include <hame/store/control.hpp>

namespace hame {
namespace {

constexpr const char* tools =
#include "tools.json.inc"
    ;

Value ask(std::vector<std::string> words, Value given) {
  return given.values().parse(ask_own_verb(std::move(words), given["capture_id"].str()));
}

struct ControlCommand {
  static int run(const Services& services, Arguments arguments) {
    if (arguments.size() > 2) {
      const bool asks_for_help =
          arguments[2] == std::string_view("--help") || arguments[2] == std::string_view("-h");
      std::puts(
          "Usage: hame harness mcp\n\nAn MCP server, on stdin and stdout, that starts, labels and "
          "compiles captures.\n\nExamples:\n  hame harness mcp   # as a server's command in your "
          "client");
      return asks_for_help ? HAME_OK : HAME_USAGE;
    }
    Store store(services);
    const auto mark = [&](Value given) {
      label_episodes(store, given["capture_id"].str(), {{given["episode_id"].str(), given}});
      return given.values().object({{"ok", given.values().boolean(true)}});
    };
    const auto compile = [](Value given) {
      return ask(
          {"compile", "--name=" + (given["name"].is_string() ? given["name"].str() : "behavior")},
          given);
    };
    mcp::serve(
        services,
        {"jdsl-harness",
         tools,
         {{"jdsl_capture_start", [&](Value given) { return start_capture(store, given); }},
          {"jdsl_capture_finish", [](Value given) { return ask({"capture", "finish"}, given); }},
          {"jdsl_capture_mark_outcome", mark},
          {"jdsl_capture_summary",
           [&](Value given) {
             return summarise(store, given.values(), given["capture_id"].str());
           }},
          {"jdsl_inspect", [](Value given) { return ask({"capture", "inspect"}, given); }},
          {"jdsl_compile", compile}}});
    return HAME_OK;
  }
};

}  // namespace
}  // namespace hame

HAME_COMMAND(hame::ControlCommand, "harness-mcp", "Control captures over MCP");
