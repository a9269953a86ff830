#include <hame/base/text.hpp>

#include "span.hpp"

namespace hame::otel {

Value from_python(Values values, std::string_view text) {
  std::string json;
  char quote = 0;
  for (size_t at = 0; at < text.size(); ++at) {
    const char c = text[at];
    if (quote != 0 && c == '\\' && at + 1 < text.size()) {
      const char escaped = text[++at];
      json += escaped == '\'' ? "'" : escaped == 'x' ? "\\u00" : std::string{'\\', escaped};
    } else if (quote == 0 ? c == '\'' || c == '"' : c == quote) {
      quote = quote == 0 ? c : '\0';
      json += '"';
    } else if (quote != 0) {
      json += c == '"' ? "\\\"" : std::string{c};
    } else if (text.substr(at).starts_with("None")) {
      json += "null";
      at += 3;
    } else {
      json += c == '(' ? "[" : c == ')' ? "]" : lower({&c, 1});
    }
  }
  const Value value = text.starts_with('{') ? values.try_parse(json) : Value();
  return value.is_object() ? value : Value();
}

}  // namespace hame::otel
