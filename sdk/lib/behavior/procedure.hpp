// A procedure: a behaviour tree, the questions that it may ask a model, and its run inputs.
// docs/packages.md says what each node does.
#pragma once

#include <set>
#include <variant>

#include <hame/behavior/expression.hpp>

namespace hame {

struct Argument {
  std::string name;
  Expression value;
  bool optional = false;  // left out of the call if it is missing
};

// What a loop does with the variables that its body sets.
struct LoopScope {
  std::vector<Slot> locals;                    // cleared before each round
  std::vector<std::pair<Slot, Slot>> collect;  // a list, and the variable that it gathers
};

// jdsl's nodes. A comment gives a node's children where they are not simply its steps.
struct Sequence {};
struct Selector {};
struct Optional {};
struct Invert {};

struct Repeat {  // the body, perhaps `until`, and then perhaps `next`
  static constexpr int64_t most_rounds = 1'000'000;

  int64_t max = 3;
  LoopScope scope;
};

struct Action {  // perhaps `on_error`
  std::string tool;
  std::vector<Argument> arguments;
  Slot store = no_slot;
  Slot error_store = no_slot;
  std::optional<Expression> retry_when;
  int64_t attempts = 1;
  std::optional<Expression> recover_when;  // with none, `on_error` is for any failure
};

struct Guard {
  Expression condition;
};

struct GuardCall {
  std::string predicate;
  std::vector<Argument> arguments;
};

struct Check {
  Slot key;
  Value equals;
};

// A `predict` or a `react`, as its signature says.
struct Ask {
  std::string signature;
  int64_t max_steps = 6;
};

// Hame's nodes.
struct Branch {  // one for each condition, and then the one for when none holds
  std::vector<Expression> conditions;
};

struct ForEach {  // as for Repeat
  Expression list;
  Slot item;
  std::optional<Expression> indexes;  // only these positions, in this order
  bool optional = false;              // a list that is missing or null counts as empty
  LoopScope scope;
};

enum class Take : uint8_t { first, last, only, all, min, max, index };

struct Select {
  Expression list;
  Slot store;  // also each row in turn, for `where` and `by`
  Take take;
  std::optional<Expression> where;
  std::optional<Expression> by;  // what `min` and `max` compare; for `index`, the position
};

struct Set {
  Slot store;
  Expression value;
};

struct Handoff {
  std::string reason;
};

// Ends the innermost loop's round, or else the run, with success.
struct Done {};

struct Node {
  std::variant<Sequence, Selector, Optional, Invert, Repeat, Action, Guard, GuardCall, Check, Ask,
               Branch, ForEach, Select, Set, Handoff, Done>
      detail;
  std::vector<Node> children;
  std::string id;

  template <class Detail>
  const Detail* as() const {
    return std::get_if<Detail>(&detail);
  }
  template <class Detail>
  Detail* as() {
    return std::get_if<Detail>(&detail);
  }
};

// The answers to a `next_step` question that are not tools.
inline constexpr std::string_view finish_answer = "(finish)";
inline constexpr std::string_view other_answer = "(something else)";

// What a compiled question is for. It lets a recording answer in place of a model.
struct Purpose {
  enum class Type : uint8_t {
    recorded,   // a decision that the trace itself shows
    next_step,  // which tool comes next
    proceed,    // whether to make the call of `tool` that follows
    value,      // `tool`'s `argument`
    row,        // the index in `rows` of the one whose `field` is that argument
    rows,       // the same, for each of several calls
  };

  Type type;
  std::string tool;
  std::string argument;
  std::optional<Expression> rows;
  Steps field;
};

struct Signature {
  bool is_react = false;
  std::vector<std::pair<std::string, Slot>> inputs;
  Slot output = no_slot;
  Value schema;
  std::string instruction;
  std::string system;
  std::vector<std::string> tools;
  std::optional<Purpose> purpose;
};

struct Input {
  Slot slot;
  std::string type;  // a JSON Schema type, or "" for any
  Value fallback;    // its default
  bool required = false;

  // Where a recording shows it: in the call of `tool` with the `occurrence`-th distinct arguments.
  // With no tool, it is the episode's own input of this name.
  std::string tool;
  std::string argument;
  size_t occurrence = 0;
};

struct Procedure {
  Values values;
  Names names;
  Node root;
  std::map<std::string, Signature> signatures;
  std::vector<Input> inputs;
};

// Calls `visit` with the node and then each of its descendants.
template <class AnyNode, class Visit>
void for_each_node(AnyNode& node, const Visit& visit) {
  visit(node);
  for (auto& child : node.children) {
    for_each_node(child, visit);
  }
}

template <class... Cases>
struct Overloaded : Cases... {
  using Cases::operator()...;
};
template <class... Cases>
Overloaded(Cases...) -> Overloaded<Cases...>;

// The slots that one node reads and sets, its children aside.
std::vector<Slot> slots_read(const Node& node, const Procedure& procedure);
std::vector<Slot> slots_set(const Node& node, const Procedure& procedure);

// `slots_read` leaves out what an action reads once it has failed, and a loop after a round.
std::vector<Slot> slots_read_later(const Node& node);
std::vector<Slot> all_slots_read(const Node& node, const Procedure& procedure);

// What must be bound before the procedure can run.
std::set<std::string> tools_of(const Procedure& procedure);
std::set<std::string> predicates_of(const Procedure& procedure);

// Names each node that has no id. Ids are what evidence is filed under.
void assign_ids(Procedure& procedure);

}  // namespace hame
