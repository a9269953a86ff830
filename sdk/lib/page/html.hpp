// Markup, as a type that plain text cannot be mistaken for.
#pragma once

#include <fmt/format.h>

namespace hame {

struct Html {
  std::string markup;

  Html& operator+=(const Html& more) {
    markup += more.markup;
    return *this;
  }
};

// Safe in an element, and in an attribute with quotes.
Html as_text(std::string_view text);

inline const std::string& as_part(const Html& html) {
  return html.markup;
}

template <class Other>
auto as_part(const Other& value) {
  if constexpr (std::is_arithmetic_v<Other>) {
    return value;
  } else {
    return as_text(value).markup;
  }
}

// As fmt::format, but whatever is not Html or a number is escaped.
template <class... Parts>
Html html(const char* form, const Parts&... parts) {
  return {fmt::format(fmt::runtime(form), as_part(parts)...)};
}

Html fill_page(std::string_view form, std::initializer_list<std::pair<const char*, Html>> blanks);

// A <dl> of those that are not empty.
Html list_facts(std::initializer_list<std::pair<const char*, std::string>> facts);

// A whole page, with no script and nothing to fetch.
std::string whole_page(std::string_view title, std::string_view own_style, const Html& body);

}  // namespace hame
