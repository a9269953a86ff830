#include <fmt/format.h>
#include <re2/re2.h>

#include <hame/base/file.hpp>
#include <hame/base/text.hpp>
#include <hame/document/element.hpp>
#include <hame/error.hpp>
#include <hame/host/staging.hpp>

namespace hame {
namespace {

// An ordered object looks through all its keys for each one that is added.
void expect_narrow(const Element& element) {
  if (constexpr size_t most_keys = 20'000;
      element.is_map() && element.children.size() > most_keys) {
    throw SyntaxError(element.line, "an object has over 20,000 keys");
  }
  std::ranges::for_each(element.children, expect_narrow);
}

}  // namespace

Json read_settings(const fs::path& path) {
  return Json(read_ordered_settings(path));
}

OrderedJson read_ordered_settings(const fs::path& path) {
  constexpr size_t largest = size_t{64} << 20;  // a host may keep its history there
  std::string text = fs::exists(path) ? read_whole(path, largest) : "";
  if (trim(without_bom(text)).empty()) {
    return OrderedJson::object();
  }
  // Strings and comments are matched only so that a comma inside one is passed over.
  RE2::GlobalReplace(
      &text,
      R"re(("(?:[^"\\]|\\.)*"|//[^\n]*|(?s:/\*.*?\*/))|,((?:\s|//[^\n]*\n|/\*(?:[^*]|\*+[^*/])*\*+/)*[\]}]))re",
      R"(\1\2)");
  try {
    // This parser has limits, without which a copy of the settings could overflow the stack.
    const Element root = parse_json(text);
    expect_narrow(root);
    if (!root.is_map()) {
      throw Error(fmt::format("{}:1: the settings must be a JSON object", path.string()));
    }
    return OrderedJson::parse(text, nullptr, true, true);
  } catch (const SyntaxError& error) {
    throw Error(fmt::format("{}:{}: {}; mend it", path.string(), error.line, error.what()));
  }
}

}  // namespace hame
