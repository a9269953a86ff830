#include <algorithm>

#include <fmt/format.h>

#include <hame/behavior/procedure_codec.hpp>
#include <hame/value/decimal.hpp>
#include <hame/value/json.hpp>

namespace hame {
namespace {

constexpr int64_t most_attempts = 1000;
constexpr size_t most_nodes = 100'000;

// Marks an error that already says where it is.
struct PlacedError : Error {
  using Error::Error;
};

template <class Read>
auto within(std::string_view what, Value name, Read read) {
  try {
    return read();
  } catch (const PlacedError&) {
    throw;
  } catch (const Error& error) {
    throw PlacedError(fmt::format("{} {}: {}", what, to_json(name), error.what()));
  }
}

bool is_given(Value value) {
  return value && !value.is_null();
}

std::string text_if_any(Value value) {
  return is_given(value) ? value.str() : "";
}

Value required(Value json, std::string_view key) {
  if (!is_given(json[key])) {
    throw Error(fmt::format("`{}` is missing", key));
  }
  return json[key];
}

std::string required_text(Value json, std::string_view key) {
  if (!json[key].is_string() || json[key].text().empty()) {
    throw Error(fmt::format("`{}` must be a name", key));
  }
  return json[key].str();
}

int64_t bounded(Value json, std::string_view key, int64_t otherwise, int64_t most) {
  const int64_t number = is_given(json[key]) ? integer_in(json[key]).value_or(0) : otherwise;
  if (number < 1 || number > most || json[key].is_string()) {
    throw Error(fmt::format("`{}` must be an integer from 1 to {}", key, most));
  }
  return number;
}

template <class Enum>
Enum named(std::span<const std::string_view> names, Value json, std::string_view key) {
  const auto found = std::ranges::find(names, json[key].text());
  if (found == names.end()) {
    throw Error(fmt::format("`{}` is {}, and must be one of {}", key, to_json(json[key]),
                            fmt::join(names, ", ")));
  }
  return static_cast<Enum>(found - names.begin());
}

class Reader {
 public:
  explicit Reader(Values values) : procedure_{values} {}

  Procedure read(Value json, std::span<const std::string> known_names) && {
    for (const std::string& name : known_names) {
      names().slot(name);
    }
    for (const Value input : json["inputs"].items()) {
      procedure_.inputs.push_back(
          within("input", input["name"], [&] { return read_input(input); }));
    }
    for (const Value signature : json["signatures"].items()) {
      within("signature", signature["id"], [&] {
        return procedure_.signatures[required_text(signature, "id")] = read_signature(signature);
      });
    }
    procedure_.root = read_node(required(json, "root"));
    return std::move(procedure_);
  }

 private:
  Names& names() { return procedure_.names; }
  Slot slot(Value json, std::string_view key) { return names().slot(required_text(json, key)); }
  Slot slot_if_any(Value name) {
    return name.is_string() && !name.text().empty() ? names().slot(name.text()) : no_slot;
  }
  Expression operand(Value json, std::string_view key) {
    return read_operand(required(json, key), names());
  }

  std::optional<Expression> operand_if_any(Value json) {
    return is_given(json) ? std::optional(read_operand(json, names())) : std::nullopt;
  }
  std::optional<Expression> condition_if_any(Value json) {
    return is_given(json) ? std::optional(read_condition(json, names())) : std::nullopt;
  }

  Input read_input(Value json) {
    const Value seen = json["seen_in"];
    return {slot(json, "name"),
            json["type"].str(),
            json["default"],
            json["required"].is_true(),
            seen["tool"].str(),
            seen["argument"].str(),
            static_cast<size_t>(integer_in(seen["occurrence"]).value_or(0))};
  }

  Signature read_signature(Value json) {
    constexpr std::array<std::string_view, 2> kinds{"predict", "react"};
    Signature signature{json["kind"] && named<int>(kinds, json, "kind") == 1};
    for (const auto [name, input] : json["inputs"].members()) {
      const std::string_view source =
          input["source"].is_string() ? input["source"].text() : name.text();
      signature.inputs.emplace_back(name.text(),
                                    names().slot(source.substr(source.rfind('.') + 1)));
    }
    signature.output = slot(required(json, "output"), "name");
    signature.schema = required(json["output"], "schema");
    required(signature.schema, "type");
    signature.instruction = text_if_any(json["instruction"]);
    signature.system = text_if_any(json["context_policy"]["system"]);
    for (const Value tool : json["tools"].items()) {
      signature.tools.push_back(tool.str());
    }
    if (signature.is_react && signature.tools.empty()) {
      throw Error("a react signature needs `tools`");
    }
    if (const Value purpose = json["purpose"]) {
      const auto type = named<Purpose::Type>(purpose_names, purpose, "type");
      signature.purpose = {type, purpose["tool"].str(), purpose["argument"].str()};
      if (type >= Purpose::Type::row) {
        signature.purpose->rows = operand(purpose, "rows");
        signature.purpose->field =
            parse_path("row" + purpose["field"].str(), names(), procedure_.values).steps;
      }
    }
    return signature;
  }

  Node read_node(Value json) {
    if (++nodes_ > most_nodes) {
      throw Error(fmt::format("the procedure has over {} nodes", most_nodes));
    }
    return within("node", is_given(json["id"]) ? json["id"] : json["type"], [&] {
      Node node{.id = text_if_any(json["id"])};
      if (!node.id.empty() && !ids_.insert(node.id).second) {
        throw Error("another node has this id");
      }
      read_detail(json, node);
      return node;
    });
  }

  void read_detail(Value json, Node& node) {
    const std::string_view type = json["type"].text();
    if (type == "sequence" || type == "selector") {
      node.detail = type == "sequence" ? decltype(node.detail)(Sequence{}) : Selector{};
      if (!json["children"].is_array() || json["children"].size() == 0) {
        throw Error("`children` must list at least one node");
      }
      for (const Value child : json["children"].items()) {
        node.children.push_back(read_node(child));
      }
    } else if (type == "optional" || type == "invert") {
      node.detail = type == "optional" ? decltype(node.detail)(Optional{}) : Invert{};
      node.children.push_back(read_node(required(json, "child")));
    } else if (type == "repeat" || type == "for_each") {
      read_loop(json, node);
    } else if (type == "action") {
      read_action(json, node);
    } else if (type == "branch") {
      read_branch(json, node);
    } else if (type == "guard") {
      node.detail = Guard{read_condition(required(json, "expression"), names())};
    } else if (type == "guard_call") {
      node.detail = GuardCall{required_text(json, "predicate"), read_arguments(json)};
    } else if (type == "check") {
      node.detail =
          Check{slot(json, "key"), json["equals"] ? json["equals"] : procedure_.values.null()};
    } else if (type == "predict" || type == "react") {
      node.detail = read_ask(json);
    } else if (type == "select") {
      node.detail = read_select(json);
    } else if (type == "set") {
      node.detail = Set{slot(json, "store"), operand(json, "value")};
    } else if (type == "handoff") {
      node.detail = Handoff{text_if_any(json["reason"])};
    } else {
      named<int>(node_type_names, json, "type");
      node.detail = Done{};
    }
  }

  void read_loop(Value json, Node& node) {
    LoopScope scope;
    for (const Value local : json["locals"].items()) {
      scope.locals.push_back(names().slot(local.text()));
    }
    for (const auto [list, gathered] : json["collect"].members()) {
      scope.collect.emplace_back(names().slot(list.text()), names().slot(gathered.text()));
    }
    if (json["type"].text() == "repeat") {
      node.detail = Repeat{bounded(json, "max", Repeat{}.max, Repeat::most_rounds), scope};
    } else {
      node.detail = ForEach{operand(json, "in"), slot(json, "as"), operand_if_any(json["indexes"]),
                            json["optional"].is_true(), scope};
    }
    node.children.push_back(read_node(required(json, "child")));
    if (is_given(json["until"])) {
      node.children.push_back(read_node(json["until"]));
      if (is_given(json["next"])) {
        node.children.push_back(read_node(json["next"]));
      }
    }
  }

  void read_action(Value json, Node& node) {
    const Slot store = slot_if_any(json["store"]);
    node.detail = Action{required_text(json, "tool"),
                         read_arguments(json),
                         store,
                         slot_if_any(json["error_store"]),
                         condition_if_any(json["retry"]["when"]),
                         bounded(json["retry"], "attempts", 1, most_attempts),
                         condition_if_any(json["on_error"]["when"])};
    if (is_given(json["on_error"]["when"]) || is_given(json["on_error"]["then"])) {
      node.children.push_back(read_arm(json["on_error"]["then"]));
    }
  }

  void read_branch(Value json, Node& node) {
    Branch branch;
    for (const Value each : required(json, "cases").items()) {
      branch.conditions.push_back(read_condition(required(each, "when"), names()));
      node.children.push_back(read_arm(each["then"]));
    }
    node.children.push_back(read_arm(json["else"]));
    node.detail = std::move(branch);
  }

  Node read_arm(Value json) { return is_given(json) ? read_node(json) : Node{}; }

  Ask read_ask(Value json) const {
    const std::string id = required_text(json, "signature");
    if (!procedure_.signatures.contains(id)) {
      throw Error(fmt::format("there is no signature '{}'", id));
    }
    return {id, bounded(json, "max_steps", Ask{}.max_steps, most_attempts)};
  }

  Select read_select(Value json) {
    Select select{operand(json, "from"), slot(json, "store"),
                  named<Take>(take_names, json, "take"), condition_if_any(json["where"])};
    if (select.take >= Take::min) {
      select.by = operand(json, "by");
    }
    return select;
  }

  std::vector<Argument> read_arguments(Value json) {
    const Values make = procedure_.values;
    std::vector<Argument> arguments;
    for (const auto [name, value] : json["arguments"].members()) {
      // Beside the operand there may be `optional`, or a `const` that a `ref` overrides.
      const std::string_view key =
          value["ref"] ? "ref"
          : value["const"]
              ? "const"
              : value.key_at(value.key_at(0).text() == "optional" ? value.size() - 1 : 0).text();
      const Expression expression =
          read_operand(value[key] ? make.object({{key, value[key]}}) : value, names());
      if (value.is_object() && key != "const" && expression.op == Op::constant) {
        throw Error(fmt::format("the argument {} is an object with neither `ref` nor `const`",
                                to_json(name)));
      }
      arguments.push_back({name.str(), expression, value["optional"].is_true()});
    }
    return arguments;
  }

  Procedure procedure_;
  std::set<std::string> ids_;
  size_t nodes_ = 0;
};

}  // namespace

Procedure read_procedure(Value json, std::span<const std::string> known_names) {
  return Reader(json.values()).read(json, known_names);
}

}  // namespace hame
