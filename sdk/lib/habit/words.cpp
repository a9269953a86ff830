#include <utility>

#include <hame/habit/words.hpp>
#include <hame/trace/shapes.hpp>

namespace hame::habit {
namespace {

// The same for any letter case, and for a plural. Never 0.
uint64_t key_of(std::string_view word) {
  for (const char ending : {'s', 'e'}) {
    word.remove_suffix(
        word.size() > 3 && (word.back() | ' ') == ending && !is_digit(word.front()) ? 1 : 0);
  }
  uint64_t hash = 0xcbf29ce484222325;
  for (const char c : word) {
    hash = (hash ^ static_cast<unsigned char>(is_upper(c) ? c | ' ' : c)) * 0x100000001b3;
  }
  return hash | 1;
}

uint64_t key_of_pair(uint64_t first, uint64_t second) {
  return (first * 0x9e3779b97f4a7c15 + second) | 1;
}

}  // namespace

bool Heard::has(uint64_t key) const {
  for (size_t at = key >> 32; !slots_.empty(); ++at) {
    if (const uint64_t held = slots_[at & (slots_.size() - 1)]; held == key || held == 0) {
      return held == key;
    }
  }
  return false;
}

void Heard::insert(uint64_t key) {
  if (2 * count_ >= slots_.size()) {
    count_ = 0;
    for (const uint64_t held :
         std::exchange(slots_, std::vector<uint64_t>(std::max<size_t>(4 * slots_.size(), 256)))) {
      if (held != 0) {
        insert(held);
      }
    }
  }
  size_t at = key >> 32;
  while (slots_[at & (slots_.size() - 1)] != 0 && slots_[at & (slots_.size() - 1)] != key) {
    ++at;
  }
  count_ += std::exchange(slots_[at & (slots_.size() - 1)], key) == 0 ? 1 : 0;
}

void Heard::add(std::string_view text) {
  uint64_t before = 0;
  for_each_word(text, [&](std::string_view word) {
    const uint64_t key = key_of(word);
    insert(key);
    insert(key_of_pair(std::exchange(before, key), key));
  });
}

double Heard::mention_of(Value value) const {
  constexpr size_t longest = 80;
  constexpr size_t telling_digits = 5;
  constexpr double scattered = 0.9;
  const std::string_view text = value.text();
  if (text.size() > longest || !(value.is_string() || value.is_number())) {
    return 0;
  }
  size_t words = 0;
  size_t said = 0;
  bool is_in_order = true;
  uint64_t before = 0;
  std::string_view last;
  for_each_word(text, [&](std::string_view word) {
    const uint64_t key = key_of(word);
    is_in_order = is_in_order && has(words == 0 ? key : key_of_pair(before, key));
    said += word.size() > 1 && has(key) ? 1 : 0;
    before = key;
    last = word;
    ++words;
  });
  if (words == 0 || is_in_order) {
    return words == 0 ? 0 : 1;
  }
  if (!is_identifying(text)) {
    return scattered * static_cast<double>(said) / static_cast<double>(words);
  }
  // People leave out the letters before a long number.
  const std::string_view digits = last.substr(last.find_last_not_of("0123456789") + 1);
  return digits.size() >= telling_digits && has(key_of(digits)) ? 1 : 0;
}

}  // namespace hame::habit
