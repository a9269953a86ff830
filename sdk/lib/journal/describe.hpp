// A campaign in words, the same for the engine, its prompts, `watch`, `trace` and `report`.
#pragma once

#include <hame/journal/state.hpp>
#include <hame/stage/wording.hpp>

namespace hame::campaign {

// "42 s", "12.5 min" or "3.2 h".
std::string describe_seconds(double seconds);

// "minutes=45 experiments=12"
std::string describe(const Budget& budget);

// "4.2 of 45 minutes, 3 of 12 experiments, $1.20"
std::string describe_spent(const State& state);

// "" for none; otherwise such as "81200 tokens, $0.42".
std::string describe(const Usage& usage);

// The judge's feedback or, for an attempt that is unjudged, that it is.
std::string describe_judgment(const Attempt& attempt);

// "attempt-7, tour_length 7812 (the start: 9120)"
std::string describe_solution(const State& state);

// Its score, or why it has none.
std::string describe(const Measured& run);

// Its first line, and its last, which is where a program says what went wrong.
std::string describe_failure(std::string_view failure);

// The start is "measured", since nobody judges it.
std::string describe_state(const Attempt& attempt);

// For a terminal: its branch, state and score, and its idea or why it came to nothing.
std::string describe_line(const State& state, const Attempt& attempt);

// Lines for a terminal, with the command that replies.
std::string describe(const InboxItem& item, const std::string& folder);

// Lines for a terminal: what was spent, and the best so far, the open requests or the solution.
std::string describe_standing(const State& state, const std::string& folder);

}  // namespace hame::campaign
