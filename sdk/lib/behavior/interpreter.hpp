// The one interpreter. Running and verifying differ only in the World that it is given.
#pragma once

#include <hame/behavior/procedure.hpp>

namespace hame {

// What a tool, a predicate or a model gave back.
struct Reply {
  enum class Type : uint8_t {
    value,
    failure,  // fails the node
    unknown,  // the run goes on until it needs the value, and is then handed off
    handoff,  // ends the run
    abort,    // ends the run as a failure, through any selector
  };

  Type type;
  Value value;
  std::string reason;

  static Reply of(Value value) { return {Type::value, value}; }
  static Reply failure(std::string reason) { return {Type::failure, {}, std::move(reason)}; }
  static Reply handoff(std::string reason) { return {Type::handoff, {}, std::move(reason)}; }
  static Reply abort(std::string reason) { return {Type::abort, {}, std::move(reason)}; }
};

class World {
 public:
  virtual ~World() = default;

  virtual Reply call(const Node& action, Value arguments, const Blackboard& board) = 0;
  virtual Reply test(const std::string& predicate, Value arguments) = 0;

  // The answer must fit the signature's schema.
  virtual Reply ask(const Node& ask, const Blackboard& board) = 0;

  // Is told of each node before it runs.
  virtual void enter(const Node&) {}
};

enum class Status : uint8_t { success, failure, handoff };

struct RunResult {
  Status status;
  std::string reason;  // "" on success
  const Node* node;    // where it failed or was handed off
};

// `board` starts with the inputs, and ends with the state so far.
RunResult run(const Procedure& procedure, World& world, Blackboard& board);

// Runs a `select` node on its own. False if it finds no row, or cannot tell which.
bool select_row(const Select& select, Blackboard& board);

}  // namespace hame
