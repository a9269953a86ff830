// The signs that do not depend on which read is being considered.
#pragma once

#include <hame/habit/conversation.hpp>

namespace hame::habit {

Signs describe_situation(const Conversation& conversation, Lexicon* lexicon);

// Words that could be said to anyone: no names, and no numbers.
void add_words(Signs& signs, std::string_view lead, std::string_view text);

enum class Depth { fields, rows_too };

// What a record holds, and which of that the user has mentioned. Each name starts with `lead`.
void add_contents(Signs& signs, std::string_view lead, Value record, Depth depth,
                  const Conversation& conversation);

}  // namespace hame::habit
