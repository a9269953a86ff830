#include "slips.hpp"

#include <fmt/format.h>

#include <hame/base/text.hpp>
#include <hame/behavior/procedure_codec.hpp>
#include <hame/value/json.hpp>

namespace hame::package {
namespace {

// Those that the writer leaves out.
bool is_default(std::string_view key, Value value) {
  if (key == "max_steps") {
    return value.number() == static_cast<double>(Ask{}.max_steps);
  }
  return value.is_null() || (value.is_boolean() && !value.is_true()) ||
         (value.size() == 0 && value.text().empty());
}

// Whatever was typed, and is not written again from what was read, was passed over.
void expect_all_read(Value typed, Value rewritten, Value node) {
  if (!rewritten["const"] && rewritten["type"]) {
    node = typed["id"].is_string() ? typed["id"] : typed["type"];
  }
  for (const auto [key, value] : typed.members()) {
    if (const Value kept = rewritten[key]) {
      expect_all_read(value, kept, node);
    } else if (!is_default(key.text(), value)) {
      throw Error(fmt::format("{}: node {}: {}: {:.40} has no effect there; correct or remove it",
                              behavior_entry, to_json(node), to_json(key), to_json(value)));
    }
  }
  for (size_t at = 0; typed.is_array() && rewritten.is_array() && at < typed.size(); ++at) {
    expect_all_read(typed.at(at), rewritten.at(at), node);
  }
}

// With those that an action looks at after it has failed.
std::vector<Slot> all_slots_read(const Node& node, const Procedure& procedure) {
  std::vector<Slot> slots = slots_read(node, procedure);
  if (const auto* action = node.as<Action>()) {
    for (const auto& condition : {action->retry_when, action->recover_when}) {
      for_each_slot(condition.value_or(Expression()), [&](Slot slot) { slots.push_back(slot); });
    }
  }
  return slots;
}

void expect_all_set(const Procedure& procedure) {
  std::set<Slot> known{procedure.names.find("request")};
  known.insert_range(procedure.inputs | std::views::transform(&Input::slot));
  for_each_node(procedure.root,
                [&](const Node& node) { known.insert_range(slots_set(node, procedure)); });
  for_each_node(procedure.root, [&](const Node& node) {
    for (const Slot slot : all_slots_read(node, procedure)) {
      if (!known.contains(slot)) {
        throw Error(printable(
            fmt::format("{}: node \"{}\" reads `{}`, which nothing sets; correct it, or add it to "
                        "{}'s `inputs`",
                        behavior_entry, node.id.empty() ? type_of(node, procedure) : node.id,
                        procedure.names[slot], manifest_entry)));
      }
    }
  });
}

}  // namespace

void refuse_slips(Value root, const Package& package) {
  expect_all_read(root, to_value(package.procedure)["root"], {});
  // Where none are declared, any variable may be an input.
  if (package.manifest["inputs"]) {
    expect_all_set(package.procedure);
  }
}

}  // namespace hame::package
