// How often to measure, and what counts as a gain. The search is cheap and may be fooled; the
// test before delivery is on fresh runs, which the search has not selected.
#pragma once

#include <functional>

#include <hame/journal/state.hpp>

namespace hame::campaign {

inline constexpr size_t fewest_fresh_runs = 3;
// One erratic winner must not cost a solid gain, and each further test is one more chance of luck.
inline constexpr size_t most_tests = 2;
inline constexpr double significance = 0.01;

// Runs that can be added to. Those that were made before a resume count.
struct Series {
  std::function<Runs()> runs;
  std::function<void()> add_run;

  // False once a run has failed.
  bool reach(size_t count) const;
};

// Often enough to show whether the evaluator is noisy.
void measure_start(const Series& start);

// By more than the standard error of the difference. Any score beats none.
bool beats(const Runs& one, const Runs& other, bool maximize);

// Measures the challenger only for as long as it may yet win.
bool challenge(const Series& challenger, const Runs& holder, bool maximize);

struct Confirmation {
  bool holds = false;
  std::optional<double> p_value;  // Welch's, one-sided; nothing if no test was needed
};

struct Final {
  Series winner;  // fresh runs, as are the start's
  Series start;
  std::optional<Score> winner_in_search;
  std::optional<Score> start_in_search;
  bool is_noisy = false;
  bool maximize = false;
  std::function<bool()> has_time;

  // If a fresh run of the start fails, its earlier runs are still there to be beaten.
  std::optional<Score> start_score() const {
    const auto fresh = score_of(start.runs());
    return fresh ? fresh : start_in_search;
  }
};

Confirmation confirm(const Final& final);

}  // namespace hame::campaign
