// Each argument of each recorded read, with every origin that could have given its value.
#pragma once

#include <deque>

#include <hame/habit/spans.hpp>

#include "lessons.hpp"

namespace hame::habit {

struct Text {
  std::string tool;  // "" for the user's
  Spans spans;
};

struct Use {
  Value value;
  std::vector<uint32_t> origins;         // indexes into Uses::origins
  std::set<std::string_view> succeeded;  // the tools that had, by then
};

struct RecordedRead {
  const Lesson* lesson;
  std::string tool;
  std::map<Route, Use> arguments;
  size_t texts_seen;  // of its lesson's texts
  double tokens;
};

struct Uses {
  Uses(const Course& course, const Habits& habits);

  std::vector<Origin> origins;
  std::vector<RecordedRead> reads;
  std::map<const Lesson*, std::vector<Text>> texts;
};

// The spans of the text that spell the value, in any letter case: each one's start and length.
std::vector<std::pair<size_t, size_t>> spans_of(const Spans& spans, Value value);

// Learns the shapes, the spelling and the weights that find the argument in the origin's texts.
void learn_finder(const Course& course, const Uses& uses, const std::string& tool,
                  const Route& place, Origin& origin);

}  // namespace hame::habit
