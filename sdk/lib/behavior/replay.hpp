// Runs a procedure against a recorded episode, which stands in for the tools and the model.
//
// Reads commute until the next write, so a read may be answered out of order. A read that the
// episode never made has an unknown result, and the run goes on for as long as it can without it:
// a detour must not hide a wrong write behind it. A write is wrong if the episode does not make
// it.
#pragma once

#include <functional>

#include <hame/artifacts.hpp>
#include <hame/behavior/interpreter.hpp>

namespace hame {

struct Replay {
  size_t calls = 0;          // that the procedure made
  size_t matched = 0;        // of those, the ones that the episode made too
  size_t matched_alone = 0;  // and before any question
  size_t questions = 0;      // that a model would have been asked
  bool reproduced = false;   // it succeeded, with exactly the episode's calls in their order
  const Node* wrong_write = nullptr;
};

// Each may be empty.
struct ReplayObserver {
  std::function<void(const Node&)> entered;
  std::function<void(const Node& action, bool matched, const Blackboard&)> called;
  std::function<void(const Signature&, const Blackboard&, Value recorded)> asked;
};

class Replayer {
 public:
  Replayer(const Procedure& procedure, const Corpus& corpus);

  Replay replay(const Episode& episode, const ReplayObserver& observer = {}) const;

  bool is_write(const Node& action) const;

 private:
  const Procedure& procedure_;
  Corpus corpus_;
  std::set<ValueId> reads_;
};

// The value that a run input had in an episode, or missing.
Value recorded_input(const Input& input, std::string_view name, const Corpus& corpus,
                     const Episode& episode);

}  // namespace hame
