// What a campaign may spend, and when it must stop.
#pragma once

#include <hame/journal/state.hpp>

namespace hame::campaign {

// "" if the dial can have that value.
std::string dial_problem(const Dial& dial, double value);

// Each dial from the first budget that sets it. If none limits the campaign, a modest default
// does.
Budget merge_budgets(std::initializer_list<Budget> by_precedence);

// The seconds that a session of the module has left. Infinite with no `minutes`.
double seconds_left(const State& state, double clock, const std::string& module);

// Set once the tokens or the dollars are spent.
std::optional<Stop> money_spent(const State& state);

// Why no further attempt may start, if so.
std::optional<Stop> reason_to_stop(const State& state, double clock);

std::string describe_left(const State& state, double clock);

}  // namespace hame::campaign
