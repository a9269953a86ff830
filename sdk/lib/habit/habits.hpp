// Habits: reads that an agent is going to make anyway. They hold no Value, so threads can share
// them.
#pragma once

#include <hame/habit/signs.hpp>
#include <hame/value.hpp>

namespace hame::habit {

// Keys from the top of a value. These two stand for every item or value, and for every key.
using Route = std::vector<std::string>;
inline constexpr std::string_view each_item = "[*]";
inline constexpr std::string_view each_key = "[~]";

// "items[*].name"
std::string to_string(const Route& route);

enum class Spelling { as_typed, lower, upper, number };

// Where the values of an argument come from.
struct Origin {
  enum class Type { constant, result, argument, user_text, result_text };

  Type type = Type::constant;
  std::string json;  // of a constant
  std::string tool;
  Route route;

  // In text: the shapes that a value can have, and what tells it from its surroundings.
  std::vector<std::string> shapes;
  Scorecard finder;
  Spelling spelling = Spelling::as_typed;

  bool is_text() const { return type >= Type::user_text; }
};

struct Binding {
  Route place;  // in the arguments
  Origin origin;

  // Once one of these has values, the agent takes none that the user typed on trust.
  std::vector<Origin> vouchers;
};

struct Habit {
  std::string tool;
  std::vector<Binding> bindings;
  std::vector<std::vector<std::string>> after;  // a tool of each list must have succeeded
  std::vector<std::string> not_after;           // and none of these
  std::vector<Rule> rules;
  Scorecard scorecard;       // for where no rule applies
  double result_tokens = 0;  // on average
};

struct Habits {
  std::vector<std::string> read_only;  // globs; any other tool is a write
  std::vector<Habit> habits;

  bool is_read(std::string_view tool) const;
};

// Throws unless they are well formed, and only read. A missing value is no habits.
Habits read_habits(Value json, const std::string& package = "the package");
Value to_value(const Habits& habits, Values make);

// "get_order(id=get_user.orders[*])"
std::string describe(const Habit& habit);
std::string describe_preconditions(const Habit& habit);
std::string describe_tests(const Rule& rule);
// Its heaviest weights.
std::string describe_weights(const Scorecard& scorecard);
std::string describe(const Evidence& evidence);
std::string listing(const Habits& habits);

}  // namespace hame::habit
