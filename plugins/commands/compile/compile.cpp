// `hame compile`
#include <hame/archive/trust.hpp>
#include <hame/artifacts.hpp>
#include <hame/base/file.hpp>
#include <hame/base/text.hpp>
#include <hame/compiler/flags.hpp>
#include <hame/process/forked_work.hpp>
#include <hame/trial/figures.hpp>
#include <hame/value/edit.hpp>
#include <hame/value/json.hpp>
#include <hame/value/table.hpp>

#include "report.hpp"

namespace hame::compile {
namespace {

constexpr const char* summary = "Compile a capture into a package";

// In a process of its own, beside the compilation, since a value table is for one thread.
std::string estimate(const Compiler& compiler, const std::vector<Event>& events) {
  const trial::Trial trial =
      trial::cross_validate({&compiler, 1}, events, {.folds = 3, .most_episodes = 300});
  return to_json(trial::figures_of(trial, compiler.values()));
}

int compile(const Services& services, const Request& request) {
  const ValueTable table;
  const auto& [id, out, options, estimates] = request;
  // A pipeline that is cut short to look at a dump has no report.
  if (out.empty() && !options.dump_after.empty() && !options.json) {
    run_passes(services, id, options, {}, table);
    return HAME_OK;
  }
  std::vector<std::string> outputs{report_artifact, evidence_artifact};
  if (!out.empty() || contains(options.passes, "package")) {
    outputs.emplace_back(package_artifact);
  }
  const Compiler compiler(services, options, table);
  compiler.check(outputs);
  expect_replaceable(out, "PK", "package");
  const std::vector<Event> events = compiler.read_capture(id);
  std::optional<ForkedWork> estimating;
  if (estimates && contains(outputs, package_artifact)) {
    estimating.emplace([&] { return estimate(compiler, events); });
  }
  Artifacts made = compiler.run(events, outputs);
  const std::string& archive = made[package_artifact];
  Value report = table.parse(made[report_artifact]);
  const bool has_failed = report["verification"]["status"].text() == "failed";
  const bool is_written = !out.empty() && !has_failed;
  const bool has_habits = contains(options.passes, "enclose") && !archive.empty();
  if (is_written) {
    replace_file(out, archive, 0666);
  }
  const auto package =
      is_written || has_habits ? std::optional(unpack_package(archive, table)) : std::nullopt;
  if (is_written) {
    vouch_for_reads(services, *package);
  }
  // The evidence for each step is in the package instead.
  report = with_members(
      report, {{"steps", Value()},
               {"candidates", table.number(table.parse(made[evidence_artifact]).size())},
               {"habits", table.number(has_habits ? package->habits["habits"].size() : 0)},
               {"cross_validation", estimating ? table.try_parse(estimating->result()) : Value()},
               {"package", is_written ? table.string(out) : table.null()}});
  services.stop_if_cancelled();
  if (options.json) {
    print_json(report);
  } else {
    print_report(report, request);
  }
  return has_failed ? HAME_FAILED : HAME_OK;
}

struct CompileCommand {
  static int run(const Services& services, Arguments arguments) {
    CLI::App app(summary, "hame compile");
    Request request{.options = configured_options(services)};
    auto& [id, out, options, estimates] = request;
    app.add_option("ID", id, "The capture")->required();
    app.add_option("-n,--name", options.name, "The package's name")->capture_default_str();
    app.add_option("-o,--out", out,
                   "Where to write the package; with none, only the report is shown");
    app.add_flag("!--no-estimate", estimates, "Skip the cross-validation");
    add_compiler_flags(app, options);
    int code = HAME_OK;
    app.callback([&] { code = compile(services, request); });
    run_command_line(app, arguments);
    return code;
  }
};

}  // namespace
}  // namespace hame::compile

HAME_COMMAND(hame::compile::CompileCommand, "compile", hame::compile::summary);
