#include "session_tools.hpp"

#include <fmt/format.h>

#include <hame/base/text.hpp>
#include <hame/document/element.hpp>
#include <hame/process/spawn.hpp>
#include <hame/value/json.hpp>

namespace hame::bank {
namespace {

constexpr double command_seconds = 600;

// By the names that the hosts give it.
constexpr std::array shell_names{"Bash", "bash", "run_shell_command"};

Reply run_shell(const Services& services, Value arguments) {
  const ProgramResult result = run_program({{"bash", "-c", arguments["command"].str()},
                                            current_variables(),
                                            "",
                                            [&] { return services.cancelled(); }},
                                           "", command_seconds);
  const std::string output = as_utf8(trim(result.out + result.err, "\n"));
  return result.exit_code == 0
             ? Reply::of(arguments.values().string(output))
             : Reply::failure(fmt::format("Exit code {}\n{}", result.exit_code, output));
}

Reply ask_hooks(const std::string& hooks, const std::string& tool, Value arguments) {
  const Values make = arguments.values();
  const Value payload =
      make.object({{"hook_event_name", make.string("PreToolUse")},
                   {"cwd", make.string(fs::current_path().native())},
                   {"tool_name", make.string(contains(shell_names, tool) ? "Bash" : tool)},
                   {"tool_input", arguments}});
  const ProgramResult result =
      run_program({{own_program(), "harness", "hook", hooks}}, to_json(payload));
  const Value decision = make.try_parse(result.out);
  if (!decision || decision["blocked"].is_true() || decision["halted"].is_true()) {
    return Reply::abort(fmt::format("a hook denies {}: {}", tool,
                                    decision ? decision["reason"].text() : result.err));
  }
  return Reply::of(decision["input"].text().empty() ? arguments
                                                    : make.parse(decision["input"].text()));
}

}  // namespace

package::RunOptions tools_of_session(const Services& services, const std::string& servers,
                                     const std::string& hooks) {
  package::RunOptions options{.mcp = servers};
  for (const char* name : shell_names) {
    options.own_tools[name] = [&services](Value arguments) {
      return run_shell(services, arguments);
    };
  }
  options.gate = [hooks](const std::string& tool, Value arguments) {
    return ask_hooks(hooks, tool, arguments);
  };
  return options;
}

}  // namespace hame::bank
