// The values that one argument of a habit could have now, each with its signs.
#pragma once

#include <hame/habit/conversation.hpp>

namespace hame::habit {

struct Choice {
  const Found* found;
  Signs signs;
};

// A bounded number, however long the lists are: the first that are unread, and those mentioned.
std::vector<Choice> choices_for(const Habit& habit, const Binding& binding,
                                const Conversation& conversation, Lexicon* lexicon);

}  // namespace hame::habit
