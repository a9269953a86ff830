#include <algorithm>
#include <bitset>
#include <filesystem>
#include <functional>
#include <locale>

#include <fmt/format.h>
#include <fnmatch.h>

#include <hame/base/text.hpp>

namespace hame {
namespace {

// Whether a word or a decimal number goes on across the gap before position `at`.
bool joined_at(std::string_view text, size_t at) {
  const auto digit = [&](size_t i) { return i < text.size() && is_digit(text[i]); };
  if (at == 0 || at == text.size()) {
    return false;
  }
  return (is_word_character(text[at - 1]) && is_word_character(text[at])) ||
         (text[at] == '.' && digit(at - 1) && digit(at + 1)) ||
         (text[at - 1] == '.' && at > 1 && digit(at - 2) && digit(at));
}

template <class IsSeparator>
std::vector<std::string_view> pieces(std::string_view text, IsSeparator is_separator) {
  std::vector<std::string_view> found;
  for (auto begin = text.begin();
       (begin = std::find_if_not(begin, text.end(), is_separator)) != text.end();) {
    const auto end = std::find_if(begin, text.end(), is_separator);
    found.emplace_back(begin, end);
    begin = end;
  }
  return found;
}

}  // namespace

std::string lower(std::string_view text) {
  std::string lowered(text);
  for (char& c : lowered) {
    c = is_upper(c) ? static_cast<char>(c - 'A' + 'a') : c;
  }
  return lowered;
}

std::string lower_in_any_script(std::string_view utf8) {
  if (std::ranges::all_of(utf8, [](unsigned char c) { return c < 0x80; })) {
    return lower(utf8);
  }
  static const std::locale unicode("C.UTF-8");
  // A path is the standard library's converter between UTF-8 and code points.
  std::u32string letters = std::filesystem::path(utf8).u32string();
  for (char32_t& letter : letters) {
    // By way of its capital, since some have two small forms.
    letter = static_cast<char32_t>(
        std::tolower(std::toupper(static_cast<wchar_t>(letter), unicode), unicode));
  }
  return std::filesystem::path(letters).string();
}

std::string_view trim(std::string_view text, std::string_view unwanted) {
  text.remove_prefix(std::min(text.find_first_not_of(unwanted), text.size()));
  return text.substr(0, text.find_last_not_of(unwanted) + 1);
}

std::string_view without_bom(std::string_view text) {
  return text.substr(text.starts_with("\xEF\xBB\xBF") ? 3 : 0);
}

std::vector<std::string_view> split(std::string_view text, std::string_view separators) {
  std::bitset<256> is_separator;
  for (const char c : separators) {
    is_separator.set(static_cast<unsigned char>(c));
  }
  return pieces(text, [&](unsigned char c) { return is_separator[c]; });
}

std::vector<std::string_view> lines_of(std::string_view text) {
  std::vector<std::string_view> lines;
  while (!text.empty()) {
    const std::string_view line = text.substr(0, text.find('\n'));
    text.remove_prefix(std::min(line.size() + 1, text.size()));
    lines.push_back(line.substr(0, line.size() - (line.ends_with('\r') ? 1 : 0)));
  }
  return lines;
}

std::string replaced(std::string_view text, std::string_view from, std::string_view to) {
  std::string out;
  for (size_t at = text.find(from); at != std::string_view::npos; at = text.find(from)) {
    out.append(text.substr(0, at)).append(to);
    text.remove_prefix(at + from.size());
  }
  return out.append(text);
}

std::string shell_quoted(std::string_view text) {
  const auto is_plain = [](char c) {
    return is_word_character(c) || std::string_view("/._-+:,@").contains(c);
  };
  return !text.empty() && std::ranges::all_of(text, is_plain)
             ? std::string(text)
             : "'" + replaced(text, "'", R"('\'')") + "'";
}

std::string shell_word(std::string_view text) {
  const auto is_safe = [](char c) {
    return is_word_character(c) || std::string_view("_-./,:=@+").contains(c);
  };
  return !text.empty() && std::ranges::all_of(text, is_safe) ? std::string(text)
                                                             : shell_quoted(text);
}

bool matches_any(const std::vector<std::string>& globs, const std::string& name) {
  return std::ranges::any_of(globs, [&](const std::string& glob) {
    return glob == name || fnmatch(glob.c_str(), name.c_str(), 0) == 0;
  });
}

std::vector<std::string> words_of(std::string_view text) {
  std::vector<std::string> words;
  for (const std::string_view word : pieces(text, std::not_fn(is_word_character))) {
    words.push_back(lower(word));
  }
  return words;
}

size_t find_token(std::string_view text, std::string_view token) {
  size_t at = token.empty() ? std::string_view::npos : text.find(token);
  while (at != std::string_view::npos &&
         (joined_at(text, at) || joined_at(text, at + token.size()))) {
    at = text.find(token, at + 1);
  }
  return at;
}

std::string slug(std::string_view text) {
  const auto is_other = [](char c) { return !is_digit(c) && !is_upper(c) && !is_lower(c); };
  return fmt::format("{}", fmt::join(pieces(text, is_other), "_"));
}

std::string printable(std::string_view text) {
  std::string safe(text);
  std::ranges::replace_if(safe, [](unsigned char c) { return c < 0x20 || c == 0x7f; }, '?');
  return safe;
}

std::string counted(size_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

}  // namespace hame
