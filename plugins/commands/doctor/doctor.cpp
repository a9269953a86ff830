// `hame doctor`
#include <future>

#include <hame/base/command_line.hpp>
#include <hame/base/table.hpp>
#include <hame/process/spawn.hpp>
#include <hame/sandbox/sandbox.hpp>
#include <hame/session/agent.hpp>

namespace hame {
namespace {

constexpr const char* summary = "Say which hosts, plugins and confinement this machine has";

struct HostState {
  KnownHost host;
  std::string version;  // "" if it is not installed, or does not run
};

// With a home of its own, since some hosts write there even to tell their version.
std::string version_of(const fs::path& program, const fs::path& home) {
  constexpr double seconds = 20;
  if (program.empty()) {
    return "";
  }
  const ProgramResult result = run_program(
      {{program, "--version"}, {{"PATH", variable("PATH")}, {"HOME", home}}, home}, "", seconds);
  const auto lines = split(result.out, "\r\n");
  return result.exit_code == 0 && !lines.empty() ? printable(lines.front()) : "";
}

std::vector<HostState> examine_hosts(const Services& services) {
  const fs::path home = fs::path(services.home()) / "doctor";
  fs::create_directories(home);
  std::vector<HostState> states;
  std::vector<std::future<std::string>> versions;
  for (const KnownHost& host : known_hosts(services)) {
    states.push_back({host});
    versions.push_back(std::async(std::launch::async, version_of, host.program, home));
  }
  for (size_t i = 0; i < states.size(); ++i) {
    states[i].version = versions[i].get();
  }
  std::error_code in_use;
  fs::remove_all(home, in_use);
  return states;
}

std::string describe(const HostState& state) {
  const KnownHost& host = state.host;
  if (host.facts.program.empty()) {
    return "needs no installing";
  }
  if (state.version.empty()) {
    return fmt::format("{}: {}",
                       host.program.empty()
                           ? "not installed"
                           : host.program.string() + " fails on --version; to install it anew",
                       host.facts.install);
  }
  const std::vector<std::string> credentials = host.credentials();
  return fmt::format("{} at {}; {}{}", state.version, host.program.string(),
                     credentials.empty() ? "no key or login file found" : "has ",
                     fmt::join(credentials, ", "));
}

void print_text(const std::vector<HostState>& states, const std::vector<PluginInfo>& plugins,
                const std::optional<SandboxProblem>& problem) {
  TableRows hosts;
  for (const HostState& state : states) {
    hosts.push_back({state.host.name, describe(state)});
  }
  fmt::print("Hosts\n");
  print_table(hosts, "  ");
  TableRows kinds;
  for (const PluginInfo& plugin : plugins) {
    if (kinds.empty() || kinds.back()[0] != plugin.kind) {
      kinds.push_back({plugin.kind, plugin.name});
    } else {
      kinds.back()[1] += " " + plugin.name;
    }
  }
  fmt::print("\nPlugins\n");
  print_table(kinds, "  ");
  fmt::print("\nConfinement\n  {}\n",
             problem ? fmt::format("cannot start: {}\n\n{}", problem->cause, problem->fix)
                     : "works, with " + find_program("bwrap")->string());
}

void print_document(const std::vector<HostState>& states, const std::vector<PluginInfo>& plugins,
                    const std::optional<SandboxProblem>& problem) {
  const ValueTable make;
  const auto host = [&](const HostState& state) {
    return make.object(
        {{"name", make.string(state.host.name)},
         {"installed", make.boolean(state.host.facts.program.empty() || !state.version.empty())},
         {"program", make.string(state.host.program.native())},
         {"version", make.string(state.version)},
         {"credentials", make.strings(state.host.credentials())}});
  };
  const auto plugin = [&](const PluginInfo& each) {
    return make.string(each.kind + "-" + each.name);
  };
  print_json(make.object(
      {{"hosts", make.array_of(states, host)},
       {"plugins", make.array_of(plugins, plugin)},
       {"confinement", make.object({{"works", make.boolean(!problem)},
                                    {"cause", problem ? make.string(problem->cause) : Value()},
                                    {"fix", problem ? make.string(problem->fix) : Value()}})}}));
}

struct DoctorCommand {
  static int run(const Services& services, Arguments arguments) {
    CLI::App app(summary, "hame doctor");
    bool json = false;
    add_json_flag(app, json);
    app.callback([&] {
      (json ? print_document : print_text)(examine_hosts(services), services.list(),
                                           sandbox_problem());
    });
    run_command_line(app, arguments);
    return HAME_OK;
  }
};

}  // namespace
}  // namespace hame

HAME_COMMAND(hame::DoctorCommand, "doctor", hame::summary);
