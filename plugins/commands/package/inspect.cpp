// The verbs that look at a package without running it.
#include <hame/archive/trust.hpp>
#include <hame/base/table.hpp>
#include <hame/behavior/procedure_codec.hpp>
#include <hame/habit/habits.hpp>
#include <hame/value/json.hpp>
#include <hame/value/table.hpp>

#include "drawing.hpp"
#include "verbs.hpp"

namespace hame::package {
namespace {

std::vector<std::string> tools_that_read(const Package& package, bool only_read) {
  const std::set<std::string> reads = claimed_reads(package);
  std::vector<std::string> tools;
  for (const std::string& name : package.capabilities()) {
    if (reads.contains(name) == only_read) {
      tools.push_back(name);
    }
  }
  return tools;
}

std::vector<std::string> inputs_in_words(const Package& package) {
  std::vector<std::string> inputs;
  for (const Input& input : package.procedure.inputs) {
    const std::string need = input.fallback   ? ", default " + to_json(input.fallback)
                             : input.required ? ""
                                              : ", optional";
    inputs.push_back(fmt::format("{} ({}{})", package.procedure.names[input.slot],
                                 input.type.empty() ? "any" : input.type, need));
  }
  if (inputs.empty()) {
    std::ranges::transform(package.manifest["source"]["inputs"].items(),
                           std::back_inserter(inputs), &Value::str);
  }
  return inputs;
}

std::string listed(const std::vector<std::string>& names) {
  return names.empty() ? "none" : fmt::format("{}", fmt::join(names, ", "));
}

}  // namespace

int inspect(const Services& services, const std::string& path, bool json,
            const std::optional<std::string>& page) {
  const ValueTable make;
  const Package package = read_package(path, make);
  const habit::Habits habits = habit::read_habits(package.habits, path);
  const Value manifest = package.manifest;
  const Value checked = manifest["verification"];
  if (json) {
    const Value procedure = to_value(package.procedure);
    print_json(make.object({{"name", manifest["name"]},
                            {"version", manifest["version"]},
                            {"verification", checked},
                            {"source", manifest["source"]},
                            {"inputs", procedure["inputs"]},
                            {"required_capabilities", manifest["required_capabilities"]},
                            {"reads", make.strings(tools_that_read(package, true))},
                            {"writes", make.strings(tools_that_read(package, false))},
                            {"listing", make.string(package.listing())},
                            {"root", procedure["root"]},
                            {"signatures", procedure["signatures"]},
                            {"habits", package.habits["habits"]}}));
    return HAME_OK;
  }
  const std::string reproduced =
      fmt::format("; it reproduces {} of {} successful episodes",
                  checked["episodes_reproduced"].text(), checked["successful_episodes"].text());
  const std::vector<std::string> reads = tools_that_read(package, true);
  const bool are_believed = std::ranges::includes(believed_reads(services, package), reads);
  TableRows facts{
      {"Package", fmt::format("{} {}", manifest["name"].text(), manifest["version"].text())},
      {"Verification", std::string(package.verification_status()) +
                           (checked["episodes_reproduced"] ? reproduced : "")},
      {"Signature", describe_signer(services, package)},
      {"Inputs", listed(inputs_in_words(package))},
      {"Reads", listed(reads) + (are_believed ? "" : " (its maker's word)")},
      {"Writes", listed(tools_that_read(package, false))}};
  if (manifest["model_id"].is_string()) {
    facts.push_back(
        {"Model", manifest["model_id"].str() + ", on your key, unless --model names another"});
  }
  if (page && page->empty()) {
    fmt::print("{}", draw_package(package, habits, facts));
  } else if (page) {
    expect_replaceable(*page, "<!doctype html>", "page");
    replace_file(*page, draw_package(package, habits, facts), 0666);
  } else {
    print_table(facts);
    fmt::print("\n{}{}{}", package.listing(),
               habits.habits.empty() ? "" : "\nHabits, for `hame package proxy`:\n\n",
               listing(habits));
  }
  return HAME_OK;
}

int verify(const Services& services, const std::string& path, bool require_trusted, bool json) {
  const ValueTable make;
  const Package package = read_package(path, make);
  expect_fit_to_use(services, package, path, require_trusted);
  habit::read_habits(package.habits, path);
  if (json) {
    print_json(make.object(
        {{"ok", make.boolean(true)},
         {"name", package.manifest["name"]},
         {"status", make.string(package.verification_status())},
         {"signer", package.signer.empty() ? make.null() : make.string(package.signer)},
         {"trusted", make.boolean(!trusted_name(services, package.signer).empty())}}));
  } else {
    fmt::print(
        "{}: the digests match, the procedure is well formed, and its verification status is "
        "{}. It is {}.\n",
        path, printable(package.verification_status()), describe_signer(services, package));
  }
  return HAME_OK;
}

}  // namespace hame::package
