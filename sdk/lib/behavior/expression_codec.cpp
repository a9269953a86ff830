// Expressions as JSON and as pseudo-code. jdsl takes any unknown object as a literal, so the
// value operators that Hame adds start with `$`.
#include <algorithm>
#include <array>

#include <fmt/format.h>

#include <hame/base/text.hpp>
#include <hame/behavior/expression.hpp>
#include <hame/value/json.hpp>

namespace hame {
namespace {

constexpr size_t any_number = SIZE_MAX;

struct Spelling {
  Op op;
  std::string_view json;
  size_t operands;
  std::string_view infix;  // "" for a function
};

constexpr std::array<Spelling, 19> spellings{{
    {Op::text, "$text", any_number, ""},
    {Op::between, "$between", 3, ""},
    {Op::number, "$number", 1, ""},
    {Op::count, "$count", 1, ""},
    {Op::add, "$add", 2, " + "},
    {Op::list, "$list", any_number, ""},
    {Op::object, "$object", any_number, ""},
    {Op::exists, "exists", 1, ""},
    {Op::eq, "eq", 2, " == "},
    {Op::neq, "neq", 2, " != "},
    {Op::lt, "lt", 2, " < "},
    {Op::lte, "lte", 2, " <= "},
    {Op::gt, "gt", 2, " > "},
    {Op::gte, "gte", 2, " >= "},
    {Op::in, "in", 2, " in "},
    {Op::mentions, "mentions", 2, " mentions "},
    {Op::all, "and", any_number, " and "},
    {Op::any, "or", any_number, " or "},
    {Op::negation, "not", 1, ""},
}};

const Spelling& spelling_of(Op op) {
  return *std::ranges::find(spellings, op, &Spelling::op);
}

const Spelling* operator_of(Value json) {
  const auto found = std::ranges::find(spellings, json.key_at(0).text(), &Spelling::json);
  return json.is_object() && json.size() == 1 && found != spellings.end() ? &*found : nullptr;
}

Expression read_operator(const Spelling& spelling, Value operands, Names& names) {
  if (!operands.is_array() ||
      (spelling.operands != any_number && operands.size() != spelling.operands)) {
    throw Error(
        fmt::format("`{}` takes an array of {}operands", spelling.json,
                    spelling.operands == any_number ? "" : fmt::format("{} ", spelling.operands)));
  }
  Expression expression{spelling.op};
  const bool takes_conditions = spelling.op == Op::all || spelling.op == Op::any;
  for (const Value operand : operands.items()) {
    expression.operands.push_back(takes_conditions ? read_condition(operand, names)
                                                   : read_operand(operand, names));
  }
  return expression;
}

Expression read_ref(Value path, Names& names) {
  if (!path.is_string()) {
    throw Error(fmt::format("a ref is a path in a string, not {}", to_json(path)));
  }
  return ref(parse_path(path.text(), names, path.values()));
}

// "Order {order.id}"
std::string template_text(const Expression& expression, const std::vector<std::string>& parts) {
  std::string text;
  for (size_t i = 0; i < parts.size(); ++i) {
    const bool is_literal = expression.operands[i].literal.is_string();
    text += is_literal
                ? replaced(replaced(parts[i].substr(1, parts[i].size() - 2), "{", "{{"), "}", "}}")
                : "{" + parts[i] + "}";
  }
  return "f\"" + text + "\"";
}

}  // namespace

Expression read_operand(Value json, Names& names) {
  if (json.size() == 1 && json["ref"]) {
    return read_ref(json["ref"], names);
  }
  if (const Spelling* spelling = operator_of(json); spelling && spelling->json.starts_with('$')) {
    return read_operator(*spelling, json.at(0), names);
  }
  return constant(json.size() == 1 && json["const"] ? json["const"] : json);
}

Expression read_condition(Value json, Names& names) {
  const Spelling* spelling = operator_of(json);
  if (!spelling || spelling->json.starts_with('$')) {
    throw Error(fmt::format("{} is not a condition; write one such as {}", to_json(json),
                            R"({"eq": [{"ref": "a.b"}, 1]})"));
  }
  const Value operands = json.at(0);
  if (spelling->op == Op::exists) {
    return {Op::exists, {read_ref(operands.is_object() ? operands["ref"] : operands, names)}};
  }
  if (spelling->op == Op::negation) {
    return {Op::negation, {read_condition(operands, names)}};
  }
  return read_operator(*spelling, operands, names);
}

Value to_value(const Expression& expression, const Names& names, Values values) {
  if (expression.op == Op::constant) {
    return values.object({{"const", expression.literal}});
  }
  if (expression.op == Op::ref) {
    return values.object({{"ref", values.string(to_string(expression.path, names, values))}});
  }
  const Value operands = values.array_of(expression.operands, [&](const Expression& operand) {
    return to_value(operand, names, values);
  });
  const bool is_bare = expression.op == Op::exists || expression.op == Op::negation;
  return values.object({{spelling_of(expression.op).json, is_bare ? operands.at(0) : operands}});
}

std::string to_string(const Expression& expression, const Names& names, Values values) {
  if (expression.op == Op::constant) {
    return to_json(expression.literal);
  }
  if (expression.op == Op::ref) {
    return to_string(expression.path, names, values);
  }
  std::vector<std::string> parts;
  for (const Expression& operand : expression.operands) {
    const bool needs_brackets = operand.op == Op::all || operand.op == Op::any ||
                                (expression.op == Op::negation && operand.op != Op::exists);
    const std::string part = to_string(operand, names, values);
    parts.push_back(needs_brackets ? "(" + part + ")" : part);
  }
  const Spelling& spelling = spelling_of(expression.op);
  switch (expression.op) {
    case Op::text:
      return template_text(expression, parts);
    case Op::list:
      return fmt::format("[{}]", fmt::join(parts, ", "));
    case Op::object: {
      std::vector<std::string> members;
      for (size_t i = 0; i + 1 < parts.size(); i += 2) {
        members.push_back(parts[i] + ": " + parts[i + 1]);
      }
      return fmt::format("{{{}}}", fmt::join(members, ", "));
    }
    case Op::negation:
      return "not " + parts[0];
    default:
      return spelling.infix.empty() || parts.empty()
                 ? fmt::format("{}({})",
                               spelling.json.substr(spelling.json.starts_with('$') ? 1 : 0),
                               fmt::join(parts, ", "))
                 : fmt::format("{}", fmt::join(parts, spelling.infix));
  }
}

}  // namespace hame
