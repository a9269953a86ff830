// A way from a variable to a value inside it: `orders[$index].items[*].id`.
#pragma once

#include <hame/behavior/blackboard.hpp>

namespace hame {

struct Step {
  enum class Type : uint8_t {
    key,       // .name or ["name"]
    index,     // [2] or [-1]
    variable,  // [$name]: the key or index that a variable holds
    each,      // [*]: every item of an array, or value of an object
    each_key,  // [~]: every key of an object
  };

  Type type;
  int64_t operand = 0;  // the key's ValueId, the index, or the variable's Slot

  static Step key(Value name) { return {Type::key, name.id()}; }
  static Step index(int64_t position) { return {Type::index, position}; }

  bool is_wildcard() const { return type >= Type::each; }
  auto operator<=>(const Step&) const = default;
};

using Steps = std::vector<Step>;

struct Path {
  Slot root = no_slot;
  Steps steps;

  auto operator<=>(const Path&) const = default;

  Path operator/(Step step) const {
    Path longer = *this;
    longer.steps.push_back(step);
    return longer;
  }
};

// The value that the steps lead to, or missing. With a wildcard it is the flat array of all that
// they lead to. A step into a string looks into the JSON that the string holds.
Value follow(Value start, std::span<const Step> steps, const Blackboard& board);

inline Value resolve(const Path& path, const Blackboard& board) {
  return follow(board[path.root], path.steps, board);
}

// Any text is a path, as in jdsl. A text that `names` has is that variable, dots and all.
Path parse_path(std::string_view text, Names& names, Values values);

void write_key_step(std::string& out, std::string_view key);
std::string to_string(const Path& path, const Names& names, Values values);

}  // namespace hame
