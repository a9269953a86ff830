#include "lessons.hpp"

#include <charconv>

#include <fmt/format.h>

#include <hame/base/text.hpp>
#include <hame/document/element.hpp>

namespace hame {
namespace {

const Element& field(const Element& object, const char* key, Element::Type type,
                     const char* form) {
  const Element& member = object[key];
  if (!object.is_map() || (member && member.type != type)) {
    throw SyntaxError(
        std::max(member.line, object.line),
        object.is_map() ? fmt::format("`{}` must be {}", key, form) : "an object is needed here");
  }
  return member;
}

std::string text_in(const Element& object, const char* key) {
  const Element& member = field(object, key, Element::Type::scalar, "text");
  return member ? member.text : "";
}

const std::vector<Element>& list_in(const Element& object, const char* key) {
  return field(object, key, Element::Type::list, "a list").children;
}

Citation read_citation(const Element& entry) {
  Citation citation{text_in(entry, "kind"), text_in(entry, "attempt"), std::nullopt,
                    text_in(entry, "note")};
  if (const std::string digits = text_in(entry, "score"); !digits.empty()) {
    const char* end = digits.data() + digits.size();
    if (std::from_chars(digits.data(), end, citation.score.emplace()).ptr != end) {
      throw SyntaxError(entry["score"].line, "`score` must be a number");
    }
  }
  return citation;
}

Lesson read_lesson(const Element& card) {
  Lesson lesson{text_in(card, "id"),
                text_in(card, "title"),
                text_in(card, "when"),
                text_in(card, "advice"),
                lower(text_in(card, "warns")) == "true",
                text_in(card, "scope")};
  std::ranges::transform(list_in(card, "supersedes"), std::back_inserter(lesson.supersedes),
                         &Element::text);
  std::ranges::transform(list_in(card, "evidence"), std::back_inserter(lesson.evidence),
                         read_citation);
  return lesson;
}

}  // namespace

Lessons read_lessons(std::string_view json) {
  try {
    const Element answer = parse_json(without_bom(json));
    if (!answer["cards"]) {
      throw SyntaxError(1, "the answer needs `cards`, a list, which may be empty");
    }
    Lessons lessons;
    std::ranges::transform(list_in(answer, "cards"), std::back_inserter(lessons.cards),
                           read_lesson);
    for (const Element& entry : list_in(answer, "unused")) {
      lessons.unused.push_back({text_in(entry, "card"), text_in(entry, "attempt")});
    }
    return lessons;
  } catch (const SyntaxError& error) {
    throw Error(
        fmt::format("line {} of the update session's answer: {}", error.line, error.what()));
  }
}

}  // namespace hame
