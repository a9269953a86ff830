#include "noise.hpp"

#include <cmath>

#include <boost/math/distributions/students_t.hpp>

namespace hame::campaign {
namespace {

constexpr size_t start_runs = 3;
constexpr size_t most_search_runs = 4;
constexpr size_t fresh_runs = 8;

double gain_of(const Score& one, const Score& other, bool maximize) {
  return maximize ? one.mean - other.mean : other.mean - one.mean;
}

double squared_error(const Score& score) {
  return std::pow(score.standard_error.value_or(0), 2);
}

// The chance of such a gain, if in truth there were none.
double p_value(double gain, double error, double freedom) {
  if (!std::isnormal(error) || !std::isfinite(gain / error) || !std::isnormal(freedom)) {
    return gain > 0 && error == 0 ? 0 : 1;
  }
  return cdf(complement(boost::math::students_t(freedom), gain / error));
}

double welch(const Score& one, const Score& other, bool maximize) {
  const double total = squared_error(one) + squared_error(other);
  const auto share = [&](const Score& score) {
    return std::pow(squared_error(score) / total, 2) / static_cast<double>(score.runs - 1);
  };
  return p_value(gain_of(one, other, maximize), std::sqrt(total), 1 / (share(one) + share(other)));
}

// With so few runs, the two share one estimate of the spread.
double error_of_difference(const Score& one, const Score& other) {
  const auto runs = [](const Score& score) { return static_cast<double>(score.runs); };
  const auto squares = [&](const Score& score) {
    return squared_error(score) * runs(score) * (runs(score) - 1);
  };
  const double variance =
      (squares(one) + squares(other)) / std::max(runs(one) + runs(other) - 2, 1.0);
  return std::sqrt(variance * (1 / runs(one) + 1 / runs(other)));
}

std::map<std::string, double> case_means(const Runs& runs) {
  std::map<std::string, double> means;
  for (const auto& [name, first] : runs.front().cases) {
    double mean = 0;
    for (const Measured& run : runs) {
      const auto found = run.cases.find(name);
      mean += found == run.cases.end() ? NAN : found->second / static_cast<double>(runs.size());
    }
    if (std::isfinite(mean)) {
      means[name] = mean;
    }
  }
  return means;
}

// Pairing takes out how hard each case is, so a few runs can show a gain that their totals do not.
bool wins_case_by_case(const Runs& one, const Runs& other, bool maximize) {
  const auto theirs = case_means(other);
  Runs gains;
  for (const auto& [name, ours] : case_means(one)) {
    if (const auto found = theirs.find(name); found != theirs.end()) {
      gains.push_back({.score = gain_of({ours}, {found->second}, maximize)});
    }
  }
  const auto gain = score_of(gains);
  return gains.size() > 2 && p_value(gain->mean, *gain->standard_error,
                                     static_cast<double>(gains.size() - 1)) < significance;
}

}  // namespace

bool Series::reach(size_t count) const {
  Runs made = runs();
  for (; made.size() < count && (made.empty() || made.back().failure.empty()); made = runs()) {
    add_run();
  }
  return score_of(made).has_value();
}

void measure_start(const Series& start) {
  if (start.reach(start_runs) && squared_error(*score_of(start.runs())) > 0) {
    start.reach(most_search_runs);
  }
}

bool beats(const Runs& one, const Runs& other, bool maximize) {
  const auto ours = score_of(one);
  const auto theirs = score_of(other);
  if (!ours || !theirs) {
    return ours.has_value();
  }
  const double gain = gain_of(*ours, *theirs, maximize);
  return gain > error_of_difference(*ours, *theirs) ||
         (gain > 0 && wins_case_by_case(one, other, maximize));
}

bool challenge(const Series& challenger, const Runs& holder, bool maximize) {
  const auto theirs = score_of(holder);
  for (size_t count = 1; challenger.reach(count); count = challenger.runs().size() + 1) {
    const Score ours = *score_of(challenger.runs());
    if (theirs && gain_of(ours, *theirs, maximize) <= 0) {
      return false;
    }
    const bool is_steady = squared_error(ours) == 0 && squared_error(theirs.value_or(ours)) == 0;
    if (ours.runs >= most_search_runs ||
        (ours.runs > 1 &&
         (is_steady || (theirs && wins_case_by_case(challenger.runs(), holder, maximize))))) {
      return beats(challenger.runs(), holder, maximize);
    }
  }
  return false;
}

Confirmation confirm(const Final& final) {
  if (!final.winner.reach(1)) {
    return {};
  }
  if (!final.is_noisy &&
      final.winner.runs().front().score == final.winner_in_search.value().mean) {
    return {true};
  }
  // In turn, so that a machine which slows down is no gain.
  for (size_t count = 1; count <= fresh_runs && (count <= fewest_fresh_runs || final.has_time());
       ++count) {
    if (!final.winner.reach(count)) {
      return {};
    }
    if (final.start_in_search) {
      final.start.reach(count);
    }
  }
  const auto start = final.start_score();
  if (!start) {
    return {true};
  }
  const double chance = welch(*score_of(final.winner.runs()), *start, final.maximize);
  return {chance < significance, chance};
}

}  // namespace hame::campaign
