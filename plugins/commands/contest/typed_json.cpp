#include "typed_json.hpp"

#include <charconv>

#include <fmt/format.h>

#include <hame/base/text.hpp>

namespace hame::contest {

TypedJson::TypedJson(std::string name, std::string_view bytes) : name_(std::move(name)) {
  try {
    root_ = parse_json(without_bom(bytes));
  } catch (const SyntaxError& error) {
    throw Error(fmt::format("{}:{}: {}", name_, error.line, error.what()));
  }
}

std::pair<const Element&, int> TypedJson::follow(std::string_view path) const {
  const Element* element = &root_;
  int line = 1;
  for (const std::string_view key : split(path, ".")) {
    element = &(*element)[key];
    line = std::max(line, element->line);
  }
  return {*element, line};
}

const Element& TypedJson::at(std::string_view path) const {
  if (!follow(path).first) {
    refuse(path, "is missing; add it");
  }
  return follow(path).first;
}

std::string TypedJson::text(std::string_view path) const {
  if (!at(path).is_scalar()) {
    refuse(path, "must be one value");
  }
  return at(path).text;
}

double TypedJson::number(std::string_view path) const {
  const std::string digits = text(path);
  double value = 0;
  const char* end = digits.data() + digits.size();
  if (std::from_chars(digits.data(), end, value).ptr != end || !(value > 0 && value < 1e15)) {
    refuse(path, "must be a number above 0");
  }
  return value;
}

bool TypedJson::is_first_of(std::string_view path, const char* first, const char* second) const {
  const std::string word = lower(text(path));
  if (word != first && word != second) {
    refuse(path, fmt::format("must be {} or {}", first, second));
  }
  return word == first;
}

void TypedJson::refuse(std::string_view path, std::string_view problem) const {
  throw Error(fmt::format("{}:{}: `{}` {}", name_, follow(path).second, path, problem));
}

}  // namespace hame::contest
