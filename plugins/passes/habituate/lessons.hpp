// The episodes that habits are learned from.
#pragma once

#include <hame/habit/script.hpp>

namespace hame::habit {

// Of a longer episode the start is enough, and keeps the time linear.
inline constexpr size_t most_lines = 150;

struct Lesson {
  std::vector<Line> script;
  uint32_t task = 0;
  float credit = 1;  // less for each of a task's many episodes

  std::span<const Line> start() const {
    return std::span(script).first(std::min(script.size(), most_lines));
  }
};

struct Course {
  Services services;
  Values values;
  std::vector<Lesson> lessons;
  size_t fewest_tasks = 3;  // that must show something before it is believed
  double least_chance = 0.55;
  double prompt_tokens = default_prompt_tokens;
};

// The habits that the episodes suggest, each with its preconditions and no rule yet.
void propose_habits(const Course& course, Habits& habits);

void add_preconditions(const Course& course, Habits& habits);

// Gives each habit the rules for when it pays, and drops those that never do.
void learn_rules(const Course& course, Habits& habits);

}  // namespace hame::habit
