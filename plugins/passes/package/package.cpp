// Puts the procedure and its evidence into a `.jdsl` archive. The evidence is counts only: an
// episode's id or value could name a customer.
#include <fmt/format.h>

#include <hame/archive/package.hpp>
#include <hame/artifacts.hpp>
#include <hame/behavior/procedure_codec.hpp>
#include <hame/trace/toolsets.hpp>
#include <hame/value/edit.hpp>
#include <hame/value/json.hpp>

namespace hame {
namespace {

constexpr std::string_view readme =
#include "README.md.inc"
    ;

Value tools_with_effects(const PassContext& pass, const std::set<std::string>& tools) {
  const Values make = pass.values();
  std::set<ValueId> reads;
  for (const Call& call : pass.rows<Call>()) {
    if (call.effect == Effect::read) {
      reads.insert(call.tool);
    }
  }
  std::map<ValueId, CapturedTool> captured = captured_tools(pass);
  return make.array_of(tools, [&](const std::string& tool) {
    const bool is_read = reads.contains(make.string(tool).id());
    const Value effects = make.object({{"read_only", make.boolean(is_read)},
                                       {"destructive", make.boolean(!is_read)},
                                       {"idempotent", make.boolean(is_read)}});
    const Value said = captured[make.string(tool).id()].entry;
    return make.object({{"logical_id", make.string(tool)},
                        {"description", said["description"]},
                        {"input_schema", said["input_schema"]},
                        {"output_schema", said["output_schema"]},
                        {"effects", effects}});
  });
}

Value count_by(Value candidates, std::string_view key) {
  std::map<std::string_view, size_t> counts;
  for (const Value candidate : candidates.items()) {
    ++counts[candidate[key].text()];
  }
  std::vector<Values::Field> fields;
  fields.reserve(counts.size());
  for (const auto& [name, count] : counts) {
    fields.emplace_back(name, candidates.values().number(count));
  }
  return candidates.values().object(fields);
}

struct Pack {
  static constexpr auto needs = names(Event::artifact, Call::artifact, evidence_artifact,
                                      procedure_artifact, report_artifact, settings_artifact);
  static constexpr auto makes = names(package_artifact);

  static void run(const PassContext& pass) {
    const Values make = pass.values();
    const Value report = pass.json(report_artifact);
    const Value verification = report["verification"];
    Procedure procedure = read_procedure(pass.json(procedure_artifact));
    assign_ids(procedure);
    const std::set<std::string> tools = tools_of(procedure);
    const Value manifest = make.object({
        {"name", report["name"]},
        {"version", make.string("0.1.0")},
        {"required_capabilities", make.strings(tools)},
        {"source", make.object({{"compiler", make.string("hame " HAME_PLUGIN_VERSION)},
                                {"passes", pass.json(settings_artifact)["passes"]},
                                {"episode_count", verification["episodes"]},
                                {"inputs", report["stats"]["inputs"]}})},
        {"verification", with_members(verification, {{"problems", Value()}})},
    });
    const Package package{manifest, tools_with_effects(pass, tools), report["steps"],
                          std::move(procedure)};
    const Value candidates = pass.json(evidence_artifact);
    const Value summary = make.object({
        {"episode_count", verification["episodes"]},
        {"successful", verification["successful_episodes"]},
        {"candidates_by_grade", count_by(candidates, "grade")},
        {"candidates_by_type", count_by(candidates, "type")},
        {"residual_decision_burden", report["stats"]["residual_decision_burden"]},
        {"deterministic_coverage", report["stats"]["deterministic_coverage"]},
    });
    const std::string page = fmt::format(
        fmt::runtime(readme), fmt::arg("name", report["name"].text()),
        fmt::arg("status", package.verification_status()), fmt::arg("listing", package.listing()));
    pass.write(package_artifact,
               write_package(package, {{"README.md", page},
                                       {"evidence/summary.json", to_pretty_json(summary)}}));
  }

  static std::string dump(const PassContext& pass, std::string_view) {
    return dump_package(pass.read(package_artifact));
  }
};

}  // namespace
}  // namespace hame

HAME_PASS(hame::Pack, "package", "Put the procedure and its evidence into an archive");
