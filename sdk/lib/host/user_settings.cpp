#include <fmt/format.h>
#include <re2/re2.h>

#include <hame/base/text.hpp>
#include <hame/error.hpp>
#include <hame/host/staging.hpp>

namespace hame {

Json read_settings(const fs::path& path) {
  return Json(read_ordered_settings(path));
}

OrderedJson read_ordered_settings(const fs::path& path) {
  std::string text = fs::exists(path) ? read_file(path) : "";
  if (trim(without_bom(text)).empty()) {
    return OrderedJson::object();
  }
  // Strings and comments are matched only so that a comma inside one is passed over.
  RE2::GlobalReplace(
      &text,
      R"re(("(?:[^"\\]|\\.)*"|//[^\n]*|(?s:/\*.*?\*/))|,((?:\s|//[^\n]*\n|/\*(?:[^*]|\*+[^*/])*\*+/)*[\]}]))re",
      R"(\1\2)");
  try {
    OrderedJson settings = OrderedJson::parse(text, nullptr, true, true);
    if (!settings.is_object()) {
      throw Error(fmt::format("{}:1: the settings must be a JSON object", path.string()));
    }
    return settings;
  } catch (const OrderedJson::parse_error& error) {
    const std::string_view before = std::string_view(text).substr(0, error.byte - 1);
    throw Error(fmt::format("{}:{}: this is not JSON; mend it", path.string(),
                            1 + std::ranges::count(before, '\n')));
  }
}

}  // namespace hame
