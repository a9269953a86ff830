#include <algorithm>
#include <array>

#include <hame/base/text.hpp>
#include <hame/habit/spans.hpp>
#include <hame/value/decimal.hpp>

namespace hame::habit {
namespace {

bool is_letter_or_digit(std::string_view text, size_t at) {
  // Punctuation and symbols outside ASCII, such as curly quotes, start with this byte.
  const auto starts_symbol = [&](size_t back) { return at >= back && text[at - back] == '\xE2'; };
  return at < text.size() && is_word_character(text[at]) && !starts_symbol(0) &&
         !starts_symbol(1) && !starts_symbol(2);
}

bool is_in_token(std::string_view text, size_t at) {
  const char c = text[at];
  const bool is_inside = at > 0 && is_letter_or_digit(text, at - 1);
  if (is_letter_or_digit(text, at) || !is_letter_or_digit(text, at + 1)) {
    return is_letter_or_digit(text, at);
  }
  return c == '#' || c == '+' || c == '_' ||
         (is_inside && (c == '-' || c == '.' || c == '@' || c == '/' ||
                        (c == ':' && is_digit(text[at - 1]) && is_digit(text[at + 1])) ||
                        (c == '\'' && is_upper(text[at + 1]))));
}

char kind_of(std::string_view token) {
  if (token.contains('@')) {
    return 'E';
  }
  if (std::ranges::any_of(token, [](char c) { return is_digit(c) || c == '_'; })) {
    return std::ranges::all_of(token, is_digit) ? '9' : '#';
  }
  return is_lower(token.front()) ? 'a' : std::ranges::any_of(token, is_lower) ? 'A' : 'U';
}

// "#A9" for #W1234.
std::string outline_of(std::string_view text) {
  std::string outline;
  for (const char c : text) {
    const char kind = is_digit(c) ? '9' : is_upper(c) ? 'A' : is_word_character(c) ? 'a' : c;
    outline.append(outline.ends_with(kind) ? 0 : 1, kind);
  }
  return outline;
}

}  // namespace

Spans::Spans(std::string_view text) : text_(text) {
  for (size_t begin = 0, at = 0; at <= text.size(); ++at) {
    if (at == text.size() || !is_in_token(text, at)) {
      if (at > begin) {
        kinds_ += kind_of(tokens_.emplace_back(text.substr(begin, at - begin)));
      }
      begin = at + 1;
    }
  }
}

std::string_view Spans::text(size_t first, size_t count) const {
  return {tokens_[first].begin(), tokens_[first + count - 1].end()};
}

std::string_view Spans::gap_before(size_t token) const {
  const std::string_view gap(token == 0 ? text_.begin() : tokens_[token - 1].end(),
                             token == size() ? text_.end() : tokens_[token].begin());
  return trim(gap, " *");
}

std::string_view Spans::sentence(size_t token) const {
  const auto starts_one = [&](size_t at) {
    return at == 0 || at == size() ||
           gap_before(at).find_first_of(".!?\n") != std::string_view::npos;
  };
  size_t first = token;
  size_t end = token + 1;
  while (!starts_one(first)) {
    --first;
  }
  while (!starts_one(end)) {
    ++end;
  }
  return text(first, end - first);
}

Signs Spans::signs(size_t first, size_t count, Lexicon* lexicon) const {
  constexpr size_t nearby = 8;
  const std::string_view own = text(first, count);
  const size_t end = first + count;
  Signs signs(lexicon);
  signs.add({"shape ", shape(first, count)});
  signs.add({"outline ", outline_of(own)});
  signs.add({"length"}, static_cast<double>(own.size()));
  signs.add({"digits"}, static_cast<double>(std::ranges::count_if(own, is_digit)));
  if (const size_t digit = own.find_first_of("0123456789");
      kinds_[first] == '#' && digit > 0 && digit <= 5) {
    signs.add({"starts \"", own.substr(0, digit), "\""});
  }
  const std::string_view before = gap_before(first);
  const std::string_view after = gap_before(end);
  signs.add_if(first > 0 && before.empty(),
               {"right after a word of shape ", shape(first - (first > 0 ? 1 : 0), 1)});
  signs.add_if(end < size() && after.empty(), {"right before a word of shape ", shape(end, 1)});
  signs.add_if(first == 0, {"first"});
  signs.add_if(!before.empty(),
               {"after the mark ",
                outline_of(before).substr(outline_of(before).size() - (before.empty() ? 0 : 1))});
  signs.add_if(!after.empty(), {"before the mark ", outline_of(after).substr(0, 1)});
  for (size_t at = first - std::min(first, nearby); at < std::min(end + nearby, size()); ++at) {
    const size_t distance = at < first ? first - at : at + 1 - std::min(end, at + 1);
    const char* side = at < first ? " before" : " after";
    const std::string steps = std::to_string(distance);
    signs.add_if(distance > 0, {"shape ", shape(at, 1), " somewhere", side});
    signs.add_if(distance == 2, {"shape ", shape(at, 1), " 2", side});
    // A capitalised word could be a name.
    if (distance > 0 && (kinds_[at] == 'a' || kinds_[at] == 'U')) {
      const std::string word = lower(tokens_[at]);
      signs.add_if(distance <= 3, {"\"", word, "\" ", steps, side});
      signs.add_if(distance <= 4, {"\"", word, "\" shortly", side});
    }
  }
  return signs;
}

void Spans::for_each(const std::vector<std::string>& shapes,
                     const std::function<void(size_t, size_t)>& visit) const {
  for (const std::string& wanted : shapes) {
    for (size_t at = kinds_.find(wanted); !wanted.empty() && at != std::string::npos;
         at = kinds_.find(wanted, at + 1)) {
      visit(at, wanted.size());
    }
  }
}

Value spelled(std::string_view text, Spelling spelling, Values make) {
  if (spelling == Spelling::number) {
    text = trim(text, "#");
    return is_json_number(text) ? make.parse(text) : Value();
  }
  std::string respelled = spelling == Spelling::as_typed ? std::string(text) : lower(text);
  for (char& c : respelled) {
    c = spelling == Spelling::upper && is_lower(c) ? static_cast<char>(c - ('a' - 'A')) : c;
  }
  return make.string(respelled);
}

std::vector<std::string_view> texts_in(Value result) {
  constexpr size_t most_values = 100;
  constexpr size_t longest = 4000;
  std::vector<std::string_view> texts;
  for_each_content(result, most_values, [&](const Route&, Value value) {
    if (value.text().find_first_of(" \n") != std::string_view::npos &&
        value.text().size() <= longest) {
      texts.push_back(value.text());
    }
  });
  return texts;
}

void find_in_text(const Spans& spans, const Origin& origin, size_t source, Values make,
                  std::vector<Found>& into) {
  size_t place = 0;
  spans.for_each(origin.shapes, [&](size_t first, size_t count) {
    const Scorecard& finder = origin.finder;
    if (const double certainty =
            chance_of(finder.bias + finder.score(spans.signs(first, count, nullptr)));
        certainty >= finder.least_chance) {
      if (const Value value = spelled(spans.text(first, count), origin.spelling, make)) {
        into.push_back({.value = value,
                        .source = source,
                        .place = place++,
                        .certainty = certainty,
                        .sentence = spans.sentence(first)});
      }
    }
  });
}

}  // namespace hame::habit
