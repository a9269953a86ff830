#include <algorithm>
#include <cmath>

#include <hame/base/text.hpp>
#include <hame/behavior/expression.hpp>
#include <hame/value/decimal.hpp>
#include <hame/value/json.hpp>

namespace hame {
namespace {

// In a condition, as in jdsl, false and true are also 0 and 1.
std::optional<Decimal> as_number(Value value) {
  if (value.is_boolean()) {
    return Decimal(value.is_true() ? "1" : "0");
  }
  return value.is_number() ? std::optional(Decimal(value.text())) : std::nullopt;
}

bool are_equal(Value a, Value b) {
  if (a == b || a.size() != b.size()) {
    return a == b;
  }
  if (a.is_container() && a.kind() == b.kind()) {
    return std::ranges::all_of(std::views::iota(size_t{0}, a.size()), [&](size_t i) {
      return are_equal(a.at(i), a.is_array() ? b.at(i) : b[a.key_at(i)]);
    });
  }
  return a.is_boolean() != b.is_boolean() && as_number(a) == as_number(b);
}

bool is_in(Value part, Value whole) {
  if (whole.is_string()) {
    return part.is_string() && whole.text().contains(part.text());
  }
  if (whole.is_object()) {
    return static_cast<bool>(whole[part]);
  }
  return std::ranges::any_of(whole.items(), [&](Value item) { return are_equal(part, item); });
}

bool mentions(Value text, Value phrase) {
  const auto words = words_of(lower_in_any_script(text.text()));
  return text.is_string() &&
         std::ranges::all_of(words_of(lower_in_any_script(phrase.text())),
                             [&](const std::string& word) {
                               return std::ranges::find(words, word) != words.end();
                             });
}

Value between(std::string_view text, std::string_view before, std::string_view after,
              Values make) {
  const size_t start = text.find(before);
  if (start == std::string_view::npos) {
    return {};
  }
  text.remove_prefix(start + before.size());
  const size_t length = after.empty() ? text.size() : text.find(after);
  return length == std::string_view::npos || length == 0 ? Value()
                                                         : make.string(text.substr(0, length));
}

Value sum(Value a, Value b) {
  if (!a.is_number() || !b.is_number()) {
    return {};
  }
  int64_t exact = 0;
  if (const auto left = integer_in(a), right = integer_in(b);
      left && right && !__builtin_add_overflow(*left, *right, &exact)) {
    return a.values().number(exact);
  }
  const double near = a.number() + b.number();
  return std::isfinite(near) ? a.values().number(near) : Value();
}

Value compute(Op op, std::span<const Value> operands, Values make) {
  switch (op) {
    case Op::text: {
      std::string joined;
      for (const Value operand : operands) {
        joined += to_text(operand);
      }
      return std::ranges::any_of(operands, &Value::is_null) ? Value() : make.string(joined);
    }
    case Op::between:
      return between(operands[0].text(), operands[1].text(), operands[2].text(), make);
    case Op::number:
      return is_json_number(operands[0].text()) ? make.parse(operands[0].text()) : Value();
    case Op::count:
      return operands[0].decoded().is_container() ? make.number(operands[0].decoded().size())
                                                  : Value();
    case Op::add:
      return sum(operands[0], operands[1]);
    case Op::list:
      return make.array(operands);
    default: {
      std::vector<Values::Field> fields;
      for (size_t i = 0; i + 1 < operands.size(); i += 2) {
        fields.emplace_back(operands[i].text(), operands[i + 1]);
      }
      return make.object(fields);
    }
  }
}

Expression joined(Op op, std::vector<Expression> conditions) {
  return conditions.size() == 1 ? std::move(conditions.front())
                                : Expression{op, std::move(conditions)};
}

}  // namespace

std::partial_ordering compare(Value a, Value b) {
  if (const auto left = as_number(a), right = as_number(b); left && right) {
    return *left <=> *right;
  }
  if (a.is_string() && b.is_string()) {
    return a.text() <=> b.text();
  }
  if (!a.is_array() || !b.is_array()) {
    return std::partial_ordering::unordered;
  }
  for (size_t i = 0; i < std::min(a.size(), b.size()); ++i) {
    if (!are_equal(a.at(i), b.at(i))) {
      return compare(a.at(i), b.at(i));
    }
  }
  return a.size() <=> b.size();
}

Expression all_of(std::vector<Expression> conditions) {
  return joined(Op::all, std::move(conditions));
}

Expression any_of(std::vector<Expression> conditions) {
  return joined(Op::any, std::move(conditions));
}

Expression negated(Expression condition) {
  if (condition.op == Op::negation) {
    return std::move(condition.operands.front());
  }
  if (condition.op == Op::eq || condition.op == Op::neq) {
    condition.op = condition.op == Op::eq ? Op::neq : Op::eq;
    return condition;
  }
  return {Op::negation, {std::move(condition)}};
}

Value evaluate(const Expression& expression, const Blackboard& board) {
  if (expression.op == Op::constant) {
    return expression.literal;
  }
  if (expression.op == Op::ref) {
    return resolve(expression.path, board);
  }
  if (expression.is_condition()) {
    return board.values().boolean(holds(expression, board));
  }
  std::vector<Value> operands;
  for (const Expression& operand : expression.operands) {
    if (!operands.emplace_back(evaluate(operand, board))) {
      return {};
    }
  }
  return compute(expression.op, operands, board.values());
}

bool holds(const Expression& condition, const Blackboard& board) {
  const auto operand_holds = [&](const Expression& operand) { return holds(operand, board); };
  const auto operand = [&](size_t i) {
    const Value value = evaluate(condition.operands[i], board);
    return value ? value : board.values().null();
  };
  switch (condition.op) {
    case Op::exists:
      return static_cast<bool>(evaluate(condition.operands[0], board));
    case Op::eq:
      return are_equal(operand(0), operand(1));
    case Op::neq:
      return !are_equal(operand(0), operand(1));
    case Op::lt:
      return std::is_lt(compare(operand(0), operand(1)));
    case Op::lte:
      return std::is_lteq(compare(operand(0), operand(1)));
    case Op::gt:
      return std::is_gt(compare(operand(0), operand(1)));
    case Op::gte:
      return std::is_gteq(compare(operand(0), operand(1)));
    case Op::in:
      return is_in(operand(0), operand(1));
    case Op::mentions:
      return mentions(operand(0), operand(1));
    case Op::all:
      return std::ranges::all_of(condition.operands, operand_holds);
    case Op::any:
      return std::ranges::any_of(condition.operands, operand_holds);
    case Op::negation:
      return !holds(condition.operands[0], board);
    default:
      return evaluate(condition, board).is_true();
  }
}

}  // namespace hame
