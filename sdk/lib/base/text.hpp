// Small things to ask of text. Letter case and word boundaries are ASCII's; any other character
// counts as a letter.
#pragma once

#include <algorithm>
#include <string>
#include <string_view>
#include <vector>

namespace hame {

inline bool is_digit(char c) {
  return c >= '0' && c <= '9';
}
inline bool is_upper(char c) {
  return c >= 'A' && c <= 'Z';
}
inline bool is_lower(char c) {
  return c >= 'a' && c <= 'z';
}
inline bool is_word_character(char c) {
  return is_digit(c) || is_upper(c) || is_lower(c) || static_cast<unsigned char>(c) >= 0x80;
}

template <class Texts>
bool contains(const Texts& texts, std::string_view wanted) {
  return std::find(std::begin(texts), std::end(texts), wanted) != std::end(texts);
}

std::string lower(std::string_view text);  // only A to Z
std::string lower_in_any_script(std::string_view utf8);
std::string_view trim(std::string_view text, std::string_view unwanted = " \t\r\n");
std::string_view without_bom(std::string_view text);

// The non-empty pieces between any of the `separators`.
std::vector<std::string_view> split(std::string_view text, std::string_view separators);

// Every line, blank ones too, without its line end.
std::vector<std::string_view> lines_of(std::string_view text);

// With every `from` turned into `to`.
std::string replaced(std::string_view text, std::string_view from, std::string_view to);

// As one word of a shell command.
std::string shell_quoted(std::string_view text);

// The same, with no quotes where it needs none.
std::string shell_word(std::string_view text);

// Whether the name is one of the globs, or fits one.
bool matches_any(const std::vector<std::string>& globs, const std::string& name);

// The runs of letters and digits, in lower case.
std::vector<std::string> words_of(std::string_view text);

// Where `token` first stands in `text` without cutting a word or a number in two, or npos.
size_t find_token(std::string_view text, std::string_view token);

inline bool has_token(std::string_view text, std::string_view token) {
  return find_token(text, token) != std::string_view::npos;
}

// Letters and digits, with one `_` for each run of anything else.
std::string slug(std::string_view text);

// Safe to show on a terminal: control characters become `?`.
std::string printable(std::string_view text);

// "1 episode", "2 episodes".
std::string counted(size_t count, std::string_view noun);

}  // namespace hame
