#include "budget.hpp"

#include <cmath>
#include <ranges>

#include <fmt/format.h>

#include <hame/base/text.hpp>
#include <hame/error.hpp>
#include <hame/journal/describe.hpp>

#include "noise.hpp"

namespace hame::campaign {
namespace {

constexpr int most_session_failures = 5;
constexpr int most_failures = 20;

double reserve_minutes(const Budget& budget) {
  return budget.reserve_minutes.value_or(budget.minutes.value_or(0) / 10);
}

// The median over the latest attempts that were measured; 0 before there is one.
template <class Cost>
double typical(const State& state, Cost cost) {
  std::vector<double> costs;
  for (const Attempt& attempt : state.attempts | std::views::reverse | std::views::take(20)) {
    if (attempt.number > 0 && attempt.end && !attempt.runs().empty()) {
      costs.push_back(cost(attempt));
    }
  }
  std::ranges::sort(costs);
  return costs.empty() ? 0 : costs[(costs.size() - 1) / 2];
}

double delivery_seconds(const State& state) {
  const Runs& runs = state.attempt(state.best).runs();
  const size_t count =
      (state.is_noisy ? 2 * fewest_fresh_runs : 1) + (state.launch->holdout.empty() ? 0 : 1);
  return runs.empty() ? 0 : runs.back().seconds * static_cast<double>(count);
}

Stop spent(std::string_view dial, bool wholly) {
  return {fmt::format("budget_{}", dial),
          wholly ? fmt::format("the budget's {} are spent", dial == "usd" ? "dollars" : dial)
                 : fmt::format("another attempt would not fit the budget's {}",
                               dial == "usd" ? "dollars" : dial)};
}

// With room for so many more attempts of the typical cost.
std::optional<Stop> money_short(const State& state, double attempts) {
  const Budget& budget = state.launch->budget;
  const auto tokens = [](const auto& of) { return static_cast<double>(of.usage.tokens()); };
  const auto usd = [](const auto& of) { return of.usage.usd.value_or(0); };
  const auto check = [&](const char* dial, const std::optional<double>& limit, auto cost) {
    const bool is_short =
        limit && (cost(state) >= *limit || cost(state) + attempts * typical(state, cost) > *limit);
    return is_short ? std::optional(spent(dial, cost(state) >= *limit)) : std::nullopt;
  };
  if (budget.usd && state.is_unmetered) {
    return Stop{stop_reason::unmetered,
                "the host reports no cost, so the dollar cap cannot be kept; start again with "
                "--budget-tokens"};
  }
  const auto stop = check("usd", budget.usd, usd);
  return stop ? stop : check("tokens", budget.tokens, tokens);
}

}  // namespace

std::string dial_problem(const Dial& dial, double value) {
  const bool may_be_zero =
      dial.value == &Budget::reserve_minutes || dial.value == &Budget::experiments;
  const bool is_count = dial.value == &Budget::experiments || dial.value == &Budget::tokens;
  if (std::isfinite(value) && (may_be_zero ? value >= 0 : value > 0) &&
      (!is_count || value == std::floor(value))) {
    return "";
  }
  return fmt::format("the budget's {} must be a {}number {}", dial.name, is_count ? "whole " : "",
                     may_be_zero ? "that is not negative" : "above 0");
}

Budget merge_budgets(std::initializer_list<Budget> by_precedence) {
  Budget merged;
  for (const Budget& budget : by_precedence | std::views::reverse) {
    for (const Dial& dial : dials) {
      if (const auto& value = budget.*dial.value) {
        if (const std::string problem = dial_problem(dial, *value); !problem.empty()) {
          throw UsageError(problem);
        }
        merged.*dial.value = value;
      }
    }
  }
  if (!merged.minutes && !merged.experiments && !merged.usd && !merged.tokens) {
    merged.minutes = 60;
    merged.experiments = 10;
  }
  if (merged.minutes && reserve_minutes(merged) >= *merged.minutes) {
    throw UsageError("the budget's reserve_minutes leave none of its minutes; make them fewer");
  }
  return merged;
}

double seconds_left(const State& state, double clock, const std::string& module) {
  const Budget& budget = state.launch->budget;
  const bool may_use_reserve = module == "verification" || module == "feedback";
  return 60 * (budget.minutes.value_or(INFINITY) -
               (may_use_reserve ? 0 : reserve_minutes(budget))) -
         clock;
}

std::optional<Stop> money_spent(const State& state) {
  return money_short(state, 0);
}

std::optional<Stop> reason_to_stop(const State& state, double clock) {
  const Budget& budget = state.launch->budget;
  if (state.judge_said_stop) {
    return Stop{stop_reason::judge, "the judge found the goal reached"};
  }
  if (seconds_left(state, clock, "ideation") <= 0) {
    return spent("minutes", true);
  }
  if (state.session_failures_in_a_row >= most_session_failures ||
      state.failures_in_a_row >= most_failures) {
    return Stop{stop_reason::failures,
                fmt::format("{} attempts in a row came to nothing; `hame trace` says why",
                            state.failures_in_a_row)};
  }
  if (budget.experiments && static_cast<double>(state.experiments()) >= *budget.experiments) {
    return spent("experiments", true);
  }
  const double round =
      typical(state, [](const Attempt& attempt) { return attempt.ended_at - attempt.began_at; });
  if (round + delivery_seconds(state) > seconds_left(state, clock, "feedback")) {
    return spent("minutes", false);
  }
  return money_short(state, static_cast<double>(state.lanes.size() + 1));
}

std::string describe_left(const State& state, double clock) {
  const Budget& budget = state.launch->budget;
  std::vector<std::string> parts;
  if (budget.minutes) {
    parts.push_back(describe_seconds(std::max(seconds_left(state, clock, "ideation"), 0.0)));
  }
  if (budget.experiments) {
    const double left =
        std::max(*budget.experiments - static_cast<double>(state.experiments()), 0.0);
    parts.push_back(counted(static_cast<size_t>(left), "further experiment"));
  }
  if (budget.usd) {
    parts.push_back(fmt::format("${:.2f}", *budget.usd - state.usage.usd.value_or(0)));
  }
  if (budget.tokens) {
    parts.push_back(
        fmt::format("{:.0f} tokens", *budget.tokens - static_cast<double>(state.usage.tokens())));
  }
  return fmt::to_string(fmt::join(parts, ", "));
}

}  // namespace hame::campaign
