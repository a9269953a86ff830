#include "html.hpp"

#include <hame/document/element.hpp>
#include <hame/stage/wording.hpp>

namespace hame::campaign {

Html as_text(std::string_view text) {
  Html escaped;
  for (const char c : as_utf8(text)) {
    if (std::string_view("<>&\"'").find(c) != std::string_view::npos) {
      escaped.markup += fmt::format("&#{};", static_cast<int>(c));
    } else if (c != '\r') {
      escaped.markup += static_cast<unsigned char>(c) < ' ' && c != '\n' && c != '\t' ? '?' : c;
    }
  }
  return escaped;
}

Html fill_page(std::string_view form, std::initializer_list<std::pair<const char*, Html>> blanks) {
  Blanks parts;
  for (const auto& [name, part] : blanks) {
    parts[name] = part.markup;
  }
  return {fill_form(form, parts)};
}

}  // namespace hame::campaign
