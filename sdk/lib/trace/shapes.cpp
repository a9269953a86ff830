#include <algorithm>
#include <array>
#include <cmath>

#include <fmt/format.h>

#include <hame/base/text.hpp>
#include <hame/trace/placeholder.hpp>
#include <hame/trace/shapes.hpp>
#include <hame/value/decimal.hpp>
#include <hame/value/json.hpp>

namespace hame {

namespace {

constexpr double largest_plain_number = 100;

// A word that one failure's message may have or lack, from one time to the next.
bool is_filler(std::string_view word) {
  constexpr std::array<std::string_view, 6> fillers{"error", "the",  "for",
                                                    "after", "with", "seconds"};
  return (word.size() < 3 && word != "no") || std::ranges::contains(fillers, word);
}

}  // namespace

bool is_identifying(std::string_view text) {
  size_t digits = 0;
  for (size_t at = 0; at < text.size(); ++at) {
    const char c = text[at];
    if (c == '@' || (c == '<' && text.substr(at).starts_with(placeholder_prefix)) ||
        (is_digit(c) && (at + 1 == text.size() || is_digit(text[at + 1])))) {
      return true;
    }
    digits += is_digit(c) ? 1 : 0;
  }
  return 4 * digits > text.size();
}

bool is_identifying(Value value) {
  if (value.is_container()) {
    return std::ranges::any_of(value.items(), [](Value item) { return is_identifying(item); });
  }
  return value.is_number() ? !is_plain(value) : is_identifying(value.text());
}

bool is_plain(std::string_view text) {
  return !is_identifying(text) &&
         (std::ranges::none_of(text, is_upper) || std::ranges::none_of(text, is_lower));
}

bool is_plain(Value value) {
  if (value.is_container()) {
    return std::ranges::all_of(value.items(), [](Value item) { return is_plain(item); });
  }
  if (value.is_number()) {
    return Decimal(value.text()).is_integer() && std::abs(value.number()) <= largest_plain_number;
  }
  return is_plain(value.text());
}

bool is_data_key(std::string_view key) {
  // `address1` and `sha256` are fields; `O17` and `2024-01-01` are not.
  const auto digits = static_cast<size_t>(std::ranges::count_if(key, is_digit));
  return is_identifying(key) &&
         (digits == 0 || digits > 3 || !is_lower(key.front()) || key.size() - digits < 3);
}

std::string error_class(Value error, Value arguments) {
  constexpr size_t most_words = 6;
  const std::string text = to_text(error);
  const auto given = words_of(to_json(arguments));
  std::vector<std::string> words;
  for (const std::string_view token : split(text, " \t\r\n")) {
    const std::string_view bare = trim(token, ".,:;()[]{}\"'");
    const bool is_status = bare.size() == 3 && (bare[0] == '4' || bare[0] == '5') &&
                           is_digit(bare[1]) && is_digit(bare[2]) && words.size() < 2;
    for (const std::string& word :
         is_status || !is_identifying(bare) ? words_of(bare) : std::vector<std::string>()) {
      if (words.size() < most_words && !is_filler(word) && !std::ranges::contains(given, word)) {
        words.push_back(word);
      }
    }
  }
  return fmt::format("{}", fmt::join(words, " "));
}

}  // namespace hame
