// What the first bytes of a JSON log show of its shape. They may end anywhere, so no parser reads
// them, and searching them for a key would also find it inside a tool's result.
#pragma once

#include <string>
#include <string_view>
#include <unordered_set>

namespace hame {

class Outline {
 public:
  // It looks `depth` keys deep, at no more than `records` top-level objects.
  Outline(std::string_view head, size_t depth, size_t records);

  // Each path is keys joined by dots, through any arrays: `messages.content`. For the keys `type`,
  // `role` and `object`, it may end with a value: `messages.role=tool`.
  bool has_any(std::initializer_list<std::string> paths) const;
  bool has(const std::string& path) const { return paths_.contains(path); }

 private:
  std::unordered_set<std::string> paths_;
};

// The position after the string that opens at `quote`, or the text's size if it does not close.
size_t skip_json_string(std::string_view text, size_t quote);

}  // namespace hame
