// What someone has said, for asking whether it mentions a value.
#pragma once

#include <hame/base/text.hpp>
#include <hame/value.hpp>

namespace hame::habit {

// Visits each run of letters and digits, as it is written. Quotes and dashes outside ASCII part
// words too.
template <class Visit>
void for_each_word(std::string_view text, const Visit& visit) {
  constexpr size_t punctuation_bytes = 3;
  size_t begin = 0;
  for (size_t at = 0; at <= text.size(); ++at) {
    const bool is_punctuation = at < text.size() && text[at] == '\xE2';
    if (at == text.size() || is_punctuation || !is_word_character(text[at])) {
      if (at > begin) {
        visit(text.substr(begin, at - begin));
      }
      at += is_punctuation ? std::min(punctuation_bytes, text.size() - at) - 1 : 0;
      begin = at + 1;
    }
  }
}

class Heard {
 public:
  void add(std::string_view text);

  // 1 if its words were said in order, and else less by the share that were not said at all. An
  // id counts only if all of it was.
  double mention_of(Value value) const;

 private:
  bool has(uint64_t key) const;
  void insert(uint64_t key);

  std::vector<uint64_t> slots_;  // an open hash set of words, and of pairs of words
  size_t count_ = 0;
};

}  // namespace hame::habit
