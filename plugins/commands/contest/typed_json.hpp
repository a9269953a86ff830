// A JSON file that a person may have typed. What is wrong in it is an error with its line.
#pragma once

#include <hame/document/element.hpp>

namespace hame::contest {

class TypedJson {
 public:
  TypedJson(std::string name, std::string_view bytes);

  // Each takes a path of keys, such as "seeds.public", and refuses what is missing.
  const Element& at(std::string_view path) const;
  std::string text(std::string_view path) const;
  double number(std::string_view path) const;  // above 0
  bool is_first_of(std::string_view path, const char* first, const char* second) const;

  [[noreturn]] void refuse(std::string_view path, std::string_view problem) const;

 private:
  // The element at the path, or absent; and the line of the last part of the path that is there.
  std::pair<const Element&, int> follow(std::string_view path) const;

  std::string name_;
  Element root_;
};

}  // namespace hame::contest
