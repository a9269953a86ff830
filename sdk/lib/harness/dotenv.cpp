#include <fmt/format.h>

#include <hame/base/file.hpp>
#include <hame/base/text.hpp>
#include <hame/error.hpp>
#include <hame/harness/needs.hpp>

namespace hame {
namespace {

constexpr size_t largest_dotenv = size_t{1} << 20;

// Takes one value off the front of `rest`, up to the end of the line on which it ends.
std::optional<std::string> take_value(std::string_view& rest) {
  rest.remove_prefix(std::min(rest.find_first_not_of(" \t"), rest.size()));
  if (!rest.starts_with('"') && !rest.starts_with('\'')) {
    const std::string_view line = rest.substr(0, rest.find('\n'));
    const size_t comment =
        line.starts_with("# ") ? 0 : std::min(line.find(" #"), line.find("\t#"));
    return std::string(trim(line.substr(0, comment)));
  }
  const char quote = rest.front();
  std::string value;
  for (size_t i = 1; i < rest.size(); ++i) {
    if (rest[i] == quote) {
      rest.remove_prefix(i);
      return value;
    }
    const std::string_view pair = rest.substr(i, 2);
    const bool is_escape = quote == '"' && (pair == "\\n" || pair == "\\\"" || pair == "\\\\");
    i += is_escape ? 1 : 0;
    value += is_escape && rest[i] == 'n' ? '\n' : rest[i];
  }
  return std::nullopt;
}

}  // namespace

bool is_dotenv(const fs::path& name) {
  return name == ".env" || (name.native().starts_with(".env.") &&
                            !contains(std::array{".example", ".sample", ".template", ".dist"},
                                      name.extension().native()));
}

Variables read_dotenv(const fs::path& path) {
  const std::string text =
      fs::is_regular_file(path)
          ? replaced(without_bom(read_whole(path, largest_dotenv)), "\r\n", "\n")
          : "";
  Variables variables;
  for (std::string_view rest = text; !rest.empty();
       rest.remove_prefix(std::min(rest.find('\n'), rest.size() - 1) + 1)) {
    const std::string_view line = trim(rest.substr(0, rest.find('\n')));
    if (line.empty() || line.starts_with('#')) {
      continue;
    }
    const auto words = split(line.substr(0, line.find('=')), " \t");
    std::optional<std::string> value;
    if (line.contains('=') && !words.empty() &&
        words.size() == (words.front() == "export" ? 2 : 1) && !words.back().contains('\0')) {
      rest.remove_prefix(rest.find('=') + 1);
      value = take_value(rest);
    }
    if (!value) {
      throw Error(fmt::format(
          "{}:{}: write NAME=value, with any quote closed, and save it as UTF-8", path.string(),
          1 + std::count(std::string_view(text).begin(), line.begin(), '\n')));
    }
    variables[std::string(words.back())] = *value;
    if (rest.empty()) {
      break;
    }
  }
  return variables;
}

Variables variables_with_dotenv() {
  Variables variables = read_dotenv(fs::current_path() / ".env");
  for (const auto& [name, value] : current_variables()) {
    if (!value.empty()) {
      variables[name] = value;
    }
  }
  return variables;
}

}  // namespace hame
