#include <algorithm>

#include <fmt/format.h>

#include <hame/base/text.hpp>
#include <hame/run/inputs.hpp>
#include <hame/value/json.hpp>

namespace hame::package {
namespace {

Value read_as(std::string_view type, const std::string& name, const GivenInput& given,
              Values make) {
  if (type.empty() && given.json) {
    return given.json;
  }
  const std::string& text = given.text;
  const Value string = make.try_parse(to_json(make.string(text)));
  if (!string) {
    throw UsageError(fmt::format("--input {} is not UTF-8 text", name));
  }
  const Value json = make.try_parse(type == "boolean" ? lower(text) : text);
  if (type == "string" || (type.empty() && !json)) {
    return string;
  }
  if (!type.empty() &&
      (!json || (type_name(json) != type && !(type == "number" && json.is_number())))) {
    throw UsageError(
        fmt::format("{}={}: the package declares this input's type as {}; write it as JSON does",
                    given.json ? name : "--input " + name, text, type));
  }
  return json;
}

}  // namespace

GivenInputs split_inputs(const std::vector<std::string>& assignments) {
  GivenInputs given;
  for (const std::string& assignment : assignments) {
    const size_t equals = assignment.find('=');
    if (equals == std::string::npos || equals == 0) {
      throw UsageError(fmt::format("write --input {} as NAME=VALUE", assignment));
    }
    given[assignment.substr(0, equals)] = {assignment.substr(equals + 1)};
  }
  return given;
}

void seed_inputs(const GivenInputs& given, const Procedure& procedure, Blackboard& board) {
  for (const auto& [name, input] : given) {
    const Slot slot = procedure.names.find(name);
    const auto declared = std::ranges::find(procedure.inputs, slot, &Input::slot);
    const std::string undeclared = input.json ? "" : "string";
    board.set(slot, read_as(declared == procedure.inputs.end() ? undeclared : declared->type, name,
                            input, procedure.values));
  }
  std::vector<std::string> missing;
  for (const Input& input : procedure.inputs) {
    if (!board[input.slot]) {
      board.set(input.slot, input.fallback);
    }
    if (input.required && !board[input.slot]) {
      missing.push_back(fmt::format("--input {}=...", procedure.names[input.slot]));
    }
  }
  if (!missing.empty()) {
    throw Error(fmt::format("the package needs {}", fmt::join(missing, " and ")));
  }
}

std::vector<std::string> unread_inputs(const GivenInputs& given, const Procedure& procedure) {
  GivenInputs unread = given;
  unread.erase("request");
  for_each_node(procedure.root, [&](const Node& node) {
    for (const Slot slot : all_slots_read(node, procedure)) {
      unread.erase(procedure.names[slot]);
    }
  });
  const auto names = unread | std::views::keys;
  return {names.begin(), names.end()};
}

}  // namespace hame::package
