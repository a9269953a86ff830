// Scores packages on successful episodes that they were not compiled from.
#pragma once

#include <functional>

#include <hame/archive/package.hpp>
#include <hame/behavior/replay.hpp>
#include <hame/compiler/compiler.hpp>
#include <hame/habit/script.hpp>

namespace hame::trial {

// How one episode went, for one contender.
struct Outcome {
  uint32_t task = 0;
  habit::Rehearsal::Tally alone;   // the agent by itself
  habit::Rehearsal::Tally helped;  // with the habits
  double procedure_calls = 0;      // that it made as recorded before it needed a model
  double wrong_writes = 0;
  double reproduced = 0;
  double picks = 0;  // that a real model was asked for
  double right_picks = 0;
};

// The lists of a trial have the same episodes, in the same order.
using Outcomes = std::vector<Outcome>;

struct Trial {
  std::vector<Outcomes> contenders;
  Outcomes baseline;  // the commonest sequence of tools, with its arguments and its timing given
  size_t tasks = 0;
  size_t folds = 0;  // 0 for packages that were given
};

struct TrialOptions {
  size_t folds = 5;
  size_t most_episodes = SIZE_MAX;
  double prompt_tokens = habit::default_prompt_tokens;

  // Whether a real model gives the recorded answer to a question; nothing if it is not asked.
  std::function<std::optional<bool>(const Procedure&, const Signature&, const Blackboard&,
                                    Value recorded)>
      pick;
};

// Each compiler learns from all folds but one. It is empty with fewer than two tasks.
Trial cross_validate(std::span<const Compiler> compilers, const std::vector<Event>& events,
                     const TrialOptions& options);

// `compiler` only reads the events. The baseline is then taken from these episodes themselves.
Trial hold_out(std::span<const Package> packages, const Compiler& compiler,
               const std::vector<Event>& events, const TrialOptions& options);

}  // namespace hame::trial
