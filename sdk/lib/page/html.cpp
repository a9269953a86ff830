#include <hame/base/form.hpp>
#include <hame/document/element.hpp>
#include <hame/page/html.hpp>

namespace hame {
namespace {

constexpr const char* frame =
#include "frame.html.inc"
    ;
constexpr const char* style =
#include "style.css.inc"
    ;

}  // namespace

Html as_text(std::string_view text) {
  Html escaped;
  for (const char c : as_utf8(text)) {
    if (std::string_view("<>&\"'").contains(c)) {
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

Html list_facts(std::initializer_list<std::pair<const char*, std::string>> facts) {
  Html rows;
  for (const auto& [label, text] : facts) {
    rows += text.empty() ? Html() : html("<dt>{}</dt><dd>{}</dd>\n", label, text);
  }
  return html("<dl>\n{}</dl>", rows);
}

std::string whole_page(std::string_view title, std::string_view own_style, const Html& body) {
  return fill_page(frame, {{"title", as_text(title)},
                           {"style", {style + std::string(own_style)}},
                           {"body", body}})
      .markup;
}

}  // namespace hame
