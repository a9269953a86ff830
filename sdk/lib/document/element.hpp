// A YAML or JSON file that a person wrote, as a tree in which every part knows its line.
#pragma once

#include <hame/error.hpp>

namespace hame {

struct Element {
  enum class Type { absent, null, scalar, list, map };

  Type type = Type::absent;
  int line = 0;     // from 1; for a member of a map, the line of its key
  std::string key;  // for a member of a map
  std::string text;
  bool quoted = false;  // so it is text, even if it looks like a number
  std::vector<Element> children;

  explicit operator bool() const { return type > Type::null; }
  bool is_scalar() const { return type == Type::scalar; }
  bool is_list() const { return type == Type::list; }
  bool is_map() const { return type == Type::map; }

  // Absent if this is not a map with that key.
  const Element& operator[](std::string_view name) const {
    static const Element absent;
    for (const Element& child : children) {
      if (is_map() && child.key == name) {
        return child;
      }
    }
    return absent;
  }
};

struct SyntaxError : Error {
  SyntaxError(int at_line, const std::string& message) : Error(message), line(at_line) {}
  int line;
};

inline constexpr size_t most_document_depth = 64;

// With U+FFFD for whatever is not UTF-8.
std::string as_utf8(std::string_view bytes);

// Both throw SyntaxError. A key that is set twice is kept twice.
Element parse_yaml(const std::string& text);
Element parse_json(std::string_view text);

}  // namespace hame
