// What replaying every episode through the interpreter showed.
#pragma once

#include <unordered_map>

#include <hame/artifacts.hpp>
#include <hame/behavior/procedure.hpp>

namespace hame::verify {

// In successful episodes.
struct NodeEvidence {
  size_t episodes = 0;  // that reached the node
  size_t calls = 0;
  size_t matched = 0;  // calls that the episode made too
  uint32_t last_episode = no_index;
};

struct Evidence {
  size_t episodes = 0;
  size_t unlabelled = 0;
  size_t successful = 0;
  size_t reproduced = 0;
  size_t reproduced_alone = 0;  // with no question to a model
  size_t failed_reproduced = 0;
  size_t commonest_sequence = 0;  // successful episodes that call the same tools in the same order

  size_t recorded_calls = 0;
  size_t checks = 0;
  size_t matched = 0;
  size_t matched_alone = 0;  // before any question
  size_t questions = 0;

  std::vector<std::string> problems;
  size_t wrong_writes = 0;
  std::unordered_map<const Node*, NodeEvidence> nodes;
};

Evidence gather_evidence(const PassContext& pass, const Procedure& procedure);

}  // namespace hame::verify
