#include "evidence.hpp"

#include <utility>

#include <fmt/format.h>

#include <hame/behavior/replay.hpp>

namespace hame::verify {
namespace {

constexpr size_t most_problems = 10;

void add_successful(uint32_t index, const Corpus& corpus, const Replayer& replayer,
                    Evidence& evidence) {
  const auto entered = [&](const Node& node) {
    NodeEvidence& own = evidence.nodes[&node];
    own.episodes += std::exchange(own.last_episode, index) == index ? 0 : 1;
  };
  const auto called = [&](const Node& node, bool matched, const Blackboard&) {
    NodeEvidence& own = evidence.nodes[&node];
    ++own.calls;
    own.matched += matched ? 1 : 0;
  };
  const Replay replay = replayer.replay(corpus.episodes[index], {entered, called});
  ++evidence.successful;
  evidence.reproduced += replay.reproduced ? 1 : 0;
  evidence.reproduced_alone += replay.reproduced && replay.questions == 0 ? 1 : 0;
  evidence.checks += replay.calls;
  evidence.matched += replay.matched;
  evidence.matched_alone += replay.matched_alone;
  evidence.questions += replay.questions;
  if (replay.wrong_write && ++evidence.wrong_writes <= most_problems) {
    evidence.problems.push_back(
        fmt::format("episode {}: step {} calls {} in a way that the episode does not",
                    corpus.values[corpus.episodes[index].name].text(), replay.wrong_write->id,
                    replay.wrong_write->as<Action>()->tool));
  }
}

}  // namespace

Evidence gather_evidence(const PassContext& pass, const Procedure& procedure) {
  const Corpus corpus = Corpus::of(pass);
  const Replayer replayer(procedure, corpus);
  Evidence evidence;
  std::map<std::vector<ValueId>, size_t> sequences;
  for (const uint32_t index : episodes_that(Outcome::succeeded, pass)) {
    add_successful(index, corpus, replayer, evidence);
    std::vector<ValueId> tools;
    for (const Call& call : corpus.calls_of(corpus.episodes[index])) {
      if (call.effect != Effect::decision) {
        tools.push_back(call.tool);
      }
    }
    evidence.recorded_calls += tools.size();
    evidence.commonest_sequence =
        std::max(evidence.commonest_sequence, ++sequences[std::move(tools)]);
  }
  const std::vector<uint32_t> failed = episodes_that(Outcome::failed, pass);
  for (const uint32_t index : failed) {
    const Replay replay = replayer.replay(corpus.episodes[index]);
    evidence.failed_reproduced += replay.reproduced && replay.questions == 0 ? 1 : 0;
  }
  evidence.unlabelled = episodes_that(Outcome::unknown, pass).size();
  evidence.episodes = evidence.successful + failed.size() + evidence.unlabelled;
  return evidence;
}

}  // namespace hame::verify
