// Random programs that play an agent, and random worlds for them to act in. The teacher shares no
// code with the compiler or the interpreter.
#pragma once

#include <map>
#include <random>
#include <set>

#include <hame/value.hpp>

namespace teacher {

using hame::Value;
using hame::Values;

struct Call {
  std::string tool;
  Value arguments;
  Value result;  // missing if it failed
  std::string error;
};

// Every result is a record with an id, a status, an amount, two small numbers that are often equal
// by chance, and lists of such records. A tool's name says how it behaves.
class World {
 public:
  World(uint64_t seed, Values values) : seed_(seed), values_(values) {}

  Value customer() const;
  const Call& call(const std::string& tool, Value arguments);

  std::vector<Call> calls;

 private:
  Value record(std::mt19937_64& random, int depth) const;

  uint64_t seed_;
  Values values_;
  std::map<std::string, unsigned> attempts_;
};

struct Field {
  size_t variable;
  std::string key;
};

struct Test {
  Field field;
  std::string equals;  // or else a threshold
  int at_least = 0;
};

struct Statement {
  enum class Type : uint8_t { call, retry, fallback, loop, filter, branch, pages };

  Type type;
  std::string tool;
  std::vector<std::pair<std::string, Field>> arguments;
  bool has_constant = false;
  bool has_template = false;
  size_t defines = 0;  // the variable for a result or a row
  Field list;
  Test test;
  std::vector<Statement> body;
  std::vector<Statement> otherwise;
};

struct Program {
  std::vector<Statement> statements;
  std::set<std::string> constructs;
  size_t variables = 0;

  static Program generate(uint64_t seed);
  void run(World& world, Values values) const;
};

inline bool is_write(std::string_view tool) {
  return !tool.starts_with("get_");
}

}  // namespace teacher
