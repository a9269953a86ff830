#include "slips.hpp"

#include <fmt/format.h>

#include <hame/base/text.hpp>
#include <hame/behavior/procedure_codec.hpp>
#include <hame/habit/habits.hpp>
#include <hame/value/json.hpp>

namespace hame::package {
namespace {

// Defaults, which the writer leaves out, and what jdsl writes and nothing reads.
bool is_harmless(Member member) {
  constexpr std::array<std::string_view, 5> unread{"format", "examples", "validator",
                                                   "include_only", "schema"};
  const auto [key, value] = member;
  if (key.text() == "max_steps" || key.text() == "attempts") {
    return value.number() ==
           static_cast<double>(key.text() == "attempts" ? Action{}.attempts : Ask{}.max_steps);
  }
  if (value.is_object() && (key.text() == "retry" || key.text() == "context_policy")) {
    return std::ranges::all_of(value.members(), is_harmless);
  }
  return std::ranges::contains(unread, key.text()) || value.is_null() ||
         (value.is_boolean() && !value.is_true()) || (value.size() == 0 && value.text().empty());
}

bool holds_ref(Value literal) {
  return literal["ref"] || std::ranges::any_of(literal.items(), holds_ref);
}

// An expression may be typed without its `const` or `ref`, and is then written with it.
bool is_read_as_typed(Member typed, Value kept) {
  if (typed.key.text() == "type" && typed.value.is_string()) {
    return kept == typed.value;
  }
  return kept.kind() == typed.value.kind() || kept["const"] || kept["ref"];
}

// Whatever was typed, and is not written again from what was read, was passed over.
void expect_all_read(Value typed, Value rewritten, const std::string& file, Value node = {}) {
  if (file == behavior_entry && rewritten["type"]) {
    node = typed["id"].is_string() ? typed["id"] : typed["type"];
  }
  const auto place = [&] { return node ? fmt::format("{}: node {}", file, to_json(node)) : file; };
  if (typed.is_array() && rewritten["const"] && holds_ref(typed)) {
    throw Error(fmt::format("{}: {:.40} is a constant, whose refs are not followed; use `$list`",
                            place(), to_json(typed)));
  }
  if (typed["$object"].size() % 2 != 0 && !rewritten["const"]) {
    throw Error(place() +
                ": `$object` takes keys and values in turn, and its last key has no value");
  }
  for (const Member member : typed.members()) {
    if (const Value kept = rewritten[member.key]; is_read_as_typed(member, kept)) {
      if (member.key.text() != "const") {
        expect_all_read(member.value, kept, file, node);
      }
    } else if (!is_harmless(member)) {
      throw Error(fmt::format("{}: {}: {:.40} has no effect there; correct or remove it", place(),
                              to_json(member.key), to_json(member.value)));
    }
  }
  for (size_t at = 0; typed.is_array() && rewritten.is_array() && at < typed.size(); ++at) {
    expect_all_read(typed.at(at), rewritten.at(at), file, node);
  }
}

// jdsl's `check` takes a bare value, where every other node takes an expression.
void expect_plain_checks(const Procedure& procedure) {
  for_each_node(procedure.root, [](const Node& node) {
    const auto* check = node.as<Check>();
    if (Names names; check && read_operand(check->equals, names).literal != check->equals) {
      throw Error(
          fmt::format("{}: a check's `equals` is the bare value, and {:.40} is an expression; "
                      "write the value alone, or use a `guard`",
                      behavior_entry, to_json(check->equals)));
    }
  });
}

void expect_known_types(const Procedure& procedure) {
  constexpr std::array<std::string_view, 7> types{"string", "integer", "number", "boolean",
                                                  "array",  "object",  "null"};
  for (const Input& input : procedure.inputs) {
    if (!input.type.empty() && !std::ranges::contains(types, input.type)) {
      throw Error(printable(fmt::format("{}: the input `{}` has the type `{}`; write one of {}",
                                        manifest_entry, procedure.names[input.slot], input.type,
                                        fmt::join(types, ", "))));
    }
  }
}

// Where no inputs are declared, any variable may be one.
void expect_all_set(const Procedure& procedure, bool has_declared_inputs) {
  std::set<Slot> known{procedure.names.find("request")};
  known.insert_range(procedure.inputs | std::views::transform(&Input::slot));
  for_each_node(procedure.root,
                [&](const Node& node) { known.insert_range(slots_set(node, procedure)); });
  for_each_node(procedure.root, [&](const Node& node) {
    for (const Slot slot : all_slots_read(node, procedure)) {
      const std::string& name = procedure.names[slot];
      const bool is_path = name.find_first_of(".[") != std::string::npos;
      if (!known.contains(slot) && (has_declared_inputs || is_path)) {
        throw Error(printable(
            fmt::format("{}: node \"{}\" reads `{}`, which nothing sets; {}", behavior_entry,
                        node.id.empty() ? type_of(node, procedure) : node.id, name,
                        is_path ? "a variable's name goes there, so `set` one to that path, or "
                                  "list it in the manifest's `inputs`"
                                : "correct it, or add it to the manifest's `inputs`")));
      }
    }
  });
}

}  // namespace

void refuse_slips(const Entries& edited, const Package& package) {
  const Values make = package.procedure.values;
  const Value understood = to_value(package.procedure);
  const Value habits = to_value(habit::read_habits(package.habits, "habits.json"), make);
  for (const auto& [name, bytes] : edited) {
    const Value typed = make.try_parse(bytes);
    if (name == behavior_entry) {
      expect_all_read(typed["root"], understood["root"], name);
      expect_plain_checks(package.procedure);
    } else if (name == "habits.json") {
      expect_all_read(typed, habits, name);
    }
    for (const Value signature : understood["signatures"].items()) {
      if (name.starts_with("signatures/") && signature["id"] == typed["id"]) {
        expect_all_read(typed, signature, name);
      }
    }
  }
  expect_all_read(package.manifest["inputs"], understood["inputs"], manifest_entry);
  expect_known_types(package.procedure);
  expect_all_set(package.procedure, static_cast<bool>(package.manifest["inputs"]));
}

}  // namespace hame::package
