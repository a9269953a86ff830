// Markdown that starts with fields between two `---` lines. Published files often break YAML, as
// in `description: Use when: ...`, and hosts load them all the same. So each field is read on its
// own, and one that is not YAML is the text that stands there.
#pragma once

#include <optional>

#include <hame/document/element.hpp>

namespace hame {

class FrontMatter {
 public:
  // Nothing if the text has none.
  static std::optional<FrontMatter> of(std::string_view text);

  // For text with no fields yet.
  explicit FrontMatter(std::string_view whole_body) : body(whole_body) {}

  const Element& operator[](std::string_view key) const { return fields_[key]; }
  void set(const std::string& key, const std::string& text);

  // The whole file again, with fields that are valid YAML.
  std::string text() const;

  std::string body;
  std::vector<int> broken_lines;  // of the fields that were not YAML

 private:
  void add(const std::string& source, bool is_text, int line);

  Element fields_{Element::Type::map, 1};
  std::vector<std::string> sources_;  // one for each field
};

}  // namespace hame
