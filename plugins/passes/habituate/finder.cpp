// Learns to find an argument's value in what the user typed, or in a result's text.
#include <ranges>

#include "scorecard.hpp"
#include "uses.hpp"

namespace hame::habit {
namespace {

// It only proposes values. The habit's own rules then decide, and they see its certainty.
constexpr double least_certainty = 0.2;

struct Case {
  const Lesson* lesson;
  std::set<ValueId> values;
  std::span<const Text> texts;
};

// For each episode that has the argument in such a text: its values, and the texts up to its last
// use.
std::vector<Case> cases_for(const Uses& uses, const std::string& tool, const Route& place,
                            const Origin& origin) {
  std::vector<Case> cases;
  for (const RecordedRead& read : uses.reads) {
    const auto use = read.arguments.find(place);
    const auto is_it = [&](uint32_t number) {
      return uses.origins[number].type == origin.type && uses.origins[number].tool == origin.tool;
    };
    if (read.tool == tool && use != read.arguments.end() &&
        std::ranges::any_of(use->second.origins, is_it)) {
      Case& own = cases.empty() || cases.back().lesson != read.lesson
                      ? cases.emplace_back(read.lesson)
                      : cases.back();
      own.values.insert(use->second.value.id());
      own.texts = std::span(uses.texts.at(read.lesson)).first(read.texts_seen);
    }
  }
  return cases;
}

void learn_form(const Course& course, const std::vector<Case>& cases, Origin& origin) {
  std::map<std::string, std::set<uint32_t>> tasks_of_shape;
  std::map<Spelling, size_t> matches;
  for (const Case& one : cases) {
    for (const Text& text : one.texts) {
      for (const ValueId id : text.tool == origin.tool ? one.values : std::set<ValueId>()) {
        for (const auto& [first, count] : spans_of(text.spans, course.values[id])) {
          tasks_of_shape[std::string(text.spans.shape(first, count))].insert(one.lesson->task);
          for (const Spelling way :
               {Spelling::as_typed, Spelling::lower, Spelling::upper, Spelling::number}) {
            matches[way] +=
                spelled(text.spans.text(first, count), way, course.values) == course.values[id]
                    ? 1
                    : 0;
          }
        }
      }
    }
  }
  for (const auto& [shape, tasks] : tasks_of_shape) {
    if (tasks.size() > 1) {
      origin.shapes.push_back(shape);
    }
  }
  if (!matches.empty()) {
    origin.spelling =
        std::ranges::max_element(matches, {}, [](const auto& way) { return way.second; })->first;
  }
}

}  // namespace

void learn_finder(const Course& course, const Uses& uses, const std::string& tool,
                  const Route& place, Origin& origin) {
  constexpr size_t most_examples = 20'000;
  const std::vector<Case> cases = cases_for(uses, tool, place, origin);
  learn_form(course, cases, origin);
  Lexicon lexicon;
  std::vector<Example> examples;
  for (const Case& one : cases) {
    for (const Text& text : one.texts) {
      if (text.tool != origin.tool || examples.size() > most_examples) {
        continue;
      }
      text.spans.for_each(origin.shapes, [&](size_t first, size_t count) {
        const Value value = spelled(text.spans.text(first, count), origin.spelling, course.values);
        const auto is_value = [&](ValueId id) { return course.values[id] == value; };
        examples.push_back({one.lesson->task, static_cast<uint32_t>(examples.size()),
                            one.lesson->credit, std::ranges::any_of(one.values, is_value),
                            marks_of(text.spans.signs(first, count, &lexicon))});
      });
    }
  }
  const Examples all = pointers_to(examples);
  origin.finder =
      learn_scorecard(all, all, lexicon, course.fewest_tasks, {least_certainty, least_certainty});
}

}  // namespace hame::habit
