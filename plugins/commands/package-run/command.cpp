// `hame package run`
#include <hame/base/table.hpp>
#include <hame/run/flags.hpp>
#include <hame/value/json.hpp>
#include <hame/value/table.hpp>

namespace hame::package {
namespace {

constexpr const char* summary = "Run a package's procedure";

void print(const Outcome& outcome, bool json, Values make) {
  const char* status = name_of(outcome.status);
  if (json) {
    print_json(to_value(outcome, make));
    return;
  }
  fmt::print("Calls:{}\n", outcome.calls.empty() ? " none" : "");
  for (const Value call : outcome.calls) {
    fmt::print("  {}\n",
               printable(fmt::format("{} {}{}{}", call["tool"].text(), to_json(call["args"]),
                                     call["skipped"] ? "  (a write, not made)"
                                     : call["error"] ? "  failed: "
                                                     : "",
                                     call["error"].text())));
  }
  if (std::ranges::any_of(outcome.calls,
                          [](Value call) { return static_cast<bool>(call["skipped"]); })) {
    fmt::print("If one of those only reads, name it with --read-only.\n");
  }
  TableRows rows;
  for (const auto& [name, value] : outcome.blackboard) {
    rows.push_back({std::string(name), to_json(value)});
  }
  fmt::print("Blackboard:{}\n", rows.empty() ? " empty" : "");
  print_table(rows, "  ");
  if (!outcome.episode.empty()) {
    fmt::print("Recorded as: {}\n", printable(outcome.episode));
  }
  fmt::print("Status: {}{}{}\n", status, outcome.reason.empty() ? "" : ": ",
             printable(outcome.reason));
}

int run_and_print(const Services& services, const std::string& path, const RunOptions& options,
                  bool json) {
  const ValueTable table;
  Outcome outcome;
  try {
    outcome = run_package(services, path, options, table);
  } catch (const Error& refusal) {
    // A script gets the same shape of answer whether or not the run could start.
    if (!json || refusal.code == HAME_USAGE) {
      throw;
    }
    outcome.reason = refusal.what();
    services.log("hame: " + outcome.reason);
  }
  print(outcome, json, table);
  return outcome.status == Status::success ? HAME_OK : HAME_FAILED;
}

struct RunCommand {
  static int run(const Services& services, Arguments arguments) {
    CLI::App app(summary, "hame package run");
    std::string path;
    RunOptions options;
    std::vector<std::string> assignments;
    bool json = false;
    add_run_flags(app, path, options);
    add_list_flag(app, "-i,--input", assignments, "NAME=VALUE", "A run input");
    app.add_option("--episode", options.episode, "The recorded episode's name")
        ->needs("--capture");
    add_json_flag(app, json);
    int code = HAME_OK;
    app.callback([&] {
      options.inputs = split_inputs(assignments);
      code = run_and_print(services, path, options, json);
    });
    run_command_line(app, arguments.subspan(1));
    return code;
  }
};

}  // namespace
}  // namespace hame::package

HAME_COMMAND(hame::package::RunCommand, "package-run", hame::package::summary);
