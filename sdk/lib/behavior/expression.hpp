// The one expression language, for arguments and for conditions, and its one evaluator.
#pragma once

#include <hame/behavior/path.hpp>

namespace hame {

enum class Op : uint8_t {
  constant,
  ref,

  // Values. Each is missing if an operand is.
  text,     // the operands' texts, joined
  between,  // the part of the first operand's text between the second's and the third's
  number,   // the number that a string spells
  count,    // the number of items
  add,
  list,
  object,  // keys and values, in turn

  // Conditions, in which a missing operand counts as null.
  exists,
  eq,
  neq,
  lt,
  lte,
  gt,
  gte,
  in,
  mentions,  // the first operand's text has every word of the second's, in any letter case
  all,
  any,
  negation,
};

struct Expression {
  Op op = Op::constant;
  std::vector<Expression> operands;
  Value literal;
  Path path;

  bool is_condition() const { return op >= Op::exists; }
  bool operator==(const Expression&) const = default;
};

inline Expression constant(Value value) {
  return {Op::constant, {}, value};
}
inline Expression ref(Path path) {
  return {Op::ref, {}, {}, std::move(path)};
}
inline Expression ref(Slot slot) {
  return ref(Path{slot});
}

// These leave out what adds nothing: a list of one, or a double negation.
Expression all_of(std::vector<Expression> conditions);
Expression any_of(std::vector<Expression> conditions);
Expression negated(Expression condition);

Value evaluate(const Expression& expression, const Blackboard& board);
bool holds(const Expression& condition, const Blackboard& board);

// As `lt` and `gt` do it.
std::partial_ordering compare(Value a, Value b);

// Calls `visit` with each slot that the expression reads.
template <class Visit>
void for_each_slot(const Expression& expression, const Visit& visit) {
  if (expression.op == Op::ref) {
    visit(expression.path.root);
  }
  for (const Step step : expression.path.steps) {
    if (step.type == Step::Type::variable) {
      visit(static_cast<Slot>(step.operand));
    }
  }
  for (const Expression& operand : expression.operands) {
    for_each_slot(operand, visit);
  }
}

// The JSON form, and the form for people. The readers throw on a malformed expression.
Expression read_operand(Value json, Names& names);
Expression read_condition(Value json, Names& names);
Value to_value(const Expression& expression, const Names& names, Values values);
std::string to_string(const Expression& expression, const Names& names, Values values);

}  // namespace hame
