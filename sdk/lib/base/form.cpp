#include <fmt/format.h>

#include <hame/base/form.hpp>
#include <hame/base/text.hpp>
#include <hame/error.hpp>

namespace hame {

std::string fill_form(std::string_view form, const Blanks& blanks) {
  std::string text;
  for (size_t open = 0; (open = form.find("{{")) != std::string_view::npos;) {
    const size_t close = form.find("}}", open);
    const auto blank = blanks.find(form.substr(open + 2, close - open - 2));
    if (close == std::string_view::npos || blank == blanks.end()) {
      throw Error(fmt::format("nothing fills the blank at `{:.30}`", form.substr(open)));
    }
    text.append(form.substr(0, open)).append(trim(blank->second, "\n"));
    form.remove_prefix(close + 2);
  }
  return text.append(form);
}

}  // namespace hame
