#include <fmt/format.h>

#include <hame/archive/trust.hpp>
#include <hame/base/text.hpp>
#include <hame/run/questions.hpp>
#include <hame/run/tool.hpp>
#include <hame/value/json.hpp>

namespace hame::package {
namespace {

constexpr const char* description_form =
#include "tool.md.inc"
    ;

}  // namespace

Value listing_as_tool(const Services& services, const Package& package) {
  const Procedure& procedure = package.procedure;
  const Values make = procedure.values;
  std::vector<Values::Field> properties;
  std::vector<std::string> required;
  for (const Input& input : procedure.inputs) {
    const std::string& name = procedure.names[input.slot];
    properties.emplace_back(
        name, make.object({{"type", input.type.empty() ? Value() : make.string(input.type)},
                           {"default", input.fallback}}));
    if (input.required && !input.fallback) {
      required.push_back(name);
    }
  }
  const auto tools = package.capabilities();
  const bool only_reads = std::ranges::includes(believed_reads(services, package), tools);
  const std::string description = fmt::format(
      fmt::runtime(description_form), fmt::arg("tools", fmt::to_string(fmt::join(tools, ", "))));
  return make.object({{"name", make.string(wire_name(package.manifest["name"].str()))},
                      {"description", make.string(trim(description))},
                      {"inputSchema", make.object({{"type", make.string("object")},
                                                   {"properties", make.object(properties)},
                                                   {"required", make.strings(required)}})},
                      {"annotations", make.object({{"readOnlyHint", make.boolean(only_reads)}})}});
}

void expect_runnable(const Services& services, const Package& package, const std::string& path,
                     RunOptions options) {
  expect_fit_to_use(services, package, path, options.require_trusted);
  options.capture.clear();
  Recording nothing(services, options);
  Allowance allowance(services, options.budget);
  const Toolbox bound(services, package, options, nothing, allowance);
}

Value run_as_tool(const Services& services, const std::string& path, RunOptions options,
                  Value arguments) {
  for (const auto [name, value] : arguments.members()) {
    if (!value.is_null()) {
      options.inputs[name.str()] = {to_text(value), value};
    }
  }
  const Value outcome =
      to_value(run_package(services, path, options, arguments.values()), arguments.values());
  if (outcome["status"].text() == "failure") {
    throw Error(to_json(outcome));
  }
  return outcome;
}

}  // namespace hame::package
