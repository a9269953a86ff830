// `hame compile`
#include <hame/artifacts.hpp>
#include <hame/base/file.hpp>
#include <hame/compiler/flags.hpp>
#include <hame/value/json.hpp>
#include <hame/value/table.hpp>

#include "report.hpp"

namespace hame::compile {
namespace {

constexpr const char* summary = "Compile a capture into a package";

// The report for scripts: the evidence for each step is in the package instead.
Value document(Value report, Value candidates, Value package) {
  const Values make = report.values();
  std::vector<Values::Field> fields;
  for (const auto [key, value] : report.members()) {
    fields.emplace_back(key.text(), key.text() == "steps" ? Value() : value);
  }
  fields.insert(fields.end(),
                {{"candidates", make.number(candidates.size())}, {"package", package}});
  return make.object(fields);
}

int compile(const Services& services, const std::string& id, const std::string& out,
            const CompilerOptions& options) {
  const ValueTable table;
  // A pipeline that is cut short to look at a dump has no report.
  if (out.empty() && !options.dump_after.empty() && !options.json) {
    run_passes(services, id, options, {}, table);
    return HAME_OK;
  }
  std::vector<std::string> outputs{report_artifact, evidence_artifact};
  if (!out.empty()) {
    outputs.emplace_back(package_artifact);
  }
  auto made = run_passes(services, id, options, outputs, table);
  const Value report = table.parse(made[report_artifact]);
  const bool has_failed = report["verification"]["status"].text() == "failed";
  const bool is_written = !out.empty() && !has_failed;
  if (is_written) {
    replace_file(out, made[package_artifact], 0666);
  }
  if (options.json) {
    print_json(document(report, table.parse(made[evidence_artifact]),
                        is_written ? table.string(out) : table.null()));
  } else {
    print_report(report, id, options, is_written ? out : "");
  }
  return has_failed ? HAME_FAILED : HAME_OK;
}

struct CompileCommand {
  static int run(const Services& services, Arguments arguments) {
    CLI::App app(summary, "hame compile");
    std::string id;
    std::string out;
    CompilerOptions options{.passes = {"normalize", "lineage", "candidates", "consolidate",
                                       "staticize", "residualize", "verify", "package"}};
    app.add_option("ID", id, "The capture")->required();
    app.add_option("-n,--name", options.name, "The package's name")->capture_default_str();
    app.add_option("-o,--out", out,
                   "Where to write the package; with none, only the report is shown");
    add_compiler_flags(app, options);
    int code = HAME_OK;
    app.callback([&] { code = compile(services, id, out, options); });
    run_command_line(app, arguments);
    return code;
  }
};

}  // namespace
}  // namespace hame::compile

HAME_COMMAND(hame::compile::CompileCommand, "compile", hame::compile::summary);
