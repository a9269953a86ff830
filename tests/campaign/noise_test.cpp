// The engine's own rules for noise, on simulated evaluators.
#include "noise.hpp"

#include <random>

#include <doctest/doctest.h>

namespace hame::campaign {
namespace {

constexpr int attempts = 30;
constexpr int simulations = 100;

using Noise = std::function<double(std::mt19937&)>;

double normal(std::mt19937& random) {
  return std::normal_distribution<>()(random);
}

// As timings are. Its standard deviation is 1 too.
double skewed(std::mt19937& random) {
  return std::exponential_distribution<>()(random) - 1;
}

// Its score is the mean of its cases, and has noise with a standard deviation of 1.
struct Evaluator {
  Series series(Runs& runs, double truth) {
    return {[&runs] { return runs; },
            [this, &runs, truth] {
              ++evaluations;
              Measured& run = runs.emplace_back();
              for (int i = 0; i < cases; ++i) {
                const double score = 50 * i + truth + std::sqrt(cases) * noise(random);
                run.cases[std::to_string(i)] = score;
                run.score += score / cases;
              }
            }};
  }

  Noise noise;
  int cases;
  std::mt19937 random;
  int evaluations = 0;
};

// Every attempt starts from the best and changes nothing, but for one that adds `real_gain`.
bool reports_gain(Evaluator& evaluator, double real_gain, bool maximize) {
  const int lucky = static_cast<int>(evaluator.random() % attempts);
  Runs best;
  measure_start(evaluator.series(best, 0));
  const auto start_in_search = score_of(best);
  std::vector<std::pair<double, Score>> winners;  // with their true scores
  for (int attempt = 0; attempt < attempts; ++attempt) {
    const double step = attempt == lucky ? real_gain : 0;
    const double truth = (winners.empty() ? 0 : winners.back().first) + (maximize ? step : -step);
    if (Runs runs; challenge(evaluator.series(runs, truth), best, maximize)) {
      best = runs;
      winners.emplace_back(truth, *score_of(runs));
    }
  }
  // The runner-up stands in for the engine's second finalist.
  for (size_t test = 0; test < most_tests && !winners.empty(); ++test) {
    const auto& [truth, score] = winners[winners.size() - 1 - std::min(test, winners.size() - 1)];
    Runs winner;
    Runs start;
    if (confirm({evaluator.series(winner, truth), evaluator.series(start, 0), score,
                 start_in_search, true, maximize, [] { return true; }})
            .holds) {
      return true;
    }
  }
  return false;
}

TEST_CASE("noise is rarely reported as a gain, and a real gain is cheap to find") {
  for (const auto& [noise, cases] :
       {std::pair<Noise, int>{normal, 1}, {skewed, 1}, {normal, 20}}) {
    for (const double real_gain : {0.0, 3.0}) {
      int gains = 0;
      int evaluations = 0;
      for (unsigned seed = 0; seed < simulations; ++seed) {
        Evaluator evaluator{noise, cases, std::mt19937(seed)};
        gains += reports_gain(evaluator, real_gain, seed % 2 == 0) ? 1 : 0;
        evaluations += evaluator.evaluations;
      }
      INFO(cases, " cases, a real gain of ", real_gain, ", reported in ", gains, ", with ",
           evaluations, " evaluations");
      CHECK((real_gain == 0 ? gains <= 5 : gains >= 90));
      CHECK(evaluations <= 4 * attempts * simulations);
    }
  }
}

TEST_CASE("a gain on every case settles a challenge that the totals leave open") {
  const auto run = [](double shift, bool with_cases) {
    Measured made{.score = 100 + shift};
    for (int i = 0; with_cases && i < 10; ++i) {
      made.cases[std::to_string(i)] = 20 * i + shift + 0.01 * (i % 2) * shift;
    }
    return made;
  };
  for (const bool with_cases : {false, true}) {
    Runs runs;
    const Series challenger{
        [&] { return runs; },
        [&] { runs.push_back(run(runs.size() % 2 == 0 ? 5 : 3, with_cases)); }};
    CHECK(challenge(challenger, {run(-1, with_cases), run(1, with_cases)}, true));
    CHECK(runs.size() == (with_cases ? 2 : 4));
  }
}

}  // namespace
}  // namespace hame::campaign
