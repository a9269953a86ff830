// Stretches of a text that could be an argument's value.
#pragma once

#include <hame/habit/contents.hpp>

namespace hame::habit {

inline constexpr size_t most_span_words = 6;

class Spans {
 public:
  explicit Spans(std::string_view text);

  size_t size() const { return tokens_.size(); }
  std::string_view text(size_t first, size_t count) const;

  // A letter for each word: `A` capitalised, `a` lower case, `U` upper case, `9` a number, `E` an
  // email address and `#` any other code.
  std::string_view shape(size_t first, size_t count) const {
    return std::string_view(kinds_).substr(first, count);
  }

  // Of its form and its surroundings, never of its own words.
  Signs signs(size_t first, size_t count, Lexicon* lexicon) const;

  // Visits the start and the length of each span that has one of the shapes.
  void for_each(const std::vector<std::string>& shapes,
                const std::function<void(size_t, size_t)>& visit) const;

  std::string_view sentence(size_t token) const;

 private:
  std::string_view gap_before(size_t token) const;

  std::string_view text_;
  std::vector<std::string_view> tokens_;
  std::string kinds_;
};

// Missing if the text cannot be spelled so.
Value spelled(std::string_view text, Spelling spelling, Values make);

// The texts of a result in which a value could stand.
std::vector<std::string_view> texts_in(Value result);

// The values that the origin's finder finds in the text.
void find_in_text(const Spans& spans, const Origin& origin, size_t source, Values make,
                  std::vector<Found>& into);

}  // namespace hame::habit
