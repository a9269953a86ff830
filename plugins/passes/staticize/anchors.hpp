// What ties a call to one row of a list.
#pragma once

#include "draft.hpp"

namespace hame::staticize {

// A value among a tool's arguments that is, or holds in its text, a value of the row.
struct Anchor {
  Steps argument;
  Steps field;  // with wildcards, for lists inside the row
  bool is_in_text = false;
  bool is_distinctive = false;  // like an id, which rows do not share by chance

  bool matches(Value arguments, Value row, const Blackboard& board) const;
  std::optional<Purpose> as_purpose(const Draft& draft, ValueId tool, const Path& list) const;

  auto operator<=>(const Anchor&) const = default;
};

class Anchors {
 public:
  Anchors(const Draft& draft, const Walks& walks, Path list)
      : draft_(draft), walks_(walks), list_(std::move(list)) {}

  // Null if the walks' coming calls of the tool are not about rows of the list.
  const Anchor* of(ValueId tool);

 private:
  std::optional<Anchor> find(ValueId tool) const;

  const Draft& draft_;
  const Walks& walks_;
  Path list_;
  std::map<ValueId, std::optional<Anchor>> known_;
};

// The lists that the walks' next call takes a value from, each with that call's tool. If it takes
// none, the call after it is tried.
std::vector<std::pair<Path, ValueId>> lists_named_by(const Draft& draft, const Walks& walks);

}  // namespace hame::staticize
