// Which reads to make now, without asking the model.
#pragma once

#include <hame/habit/conversation.hpp>

namespace hame::habit {

// A call that the habit could make now: its preconditions hold, and it is no repeat.
struct Offer {
  Value arguments;
  Signs signs;
};

std::vector<Offer> offers_of(const Habit& habit, const Conversation& conversation,
                             Lexicon* lexicon);

struct Read {
  const Habit* habit;
  Value arguments;
  double chance = 0;
  bool is_certain = false;
};

// Each once, and the surest first.
std::vector<Read> likely_reads(const Habits& habits, const Conversation& conversation);

// How many of those to make now: all that are as good as certain, or else the first. Its result
// may show that the others are not needed, and a further round costs no model turn.
size_t count_at_once(const std::vector<Read>& likely);

// Both together.
std::vector<Read> choose_reads(const Habits& habits, const Conversation& conversation);

}  // namespace hame::habit
