// Merges the successful episodes into one procedure. It learns from a bounded sample, replays the
// rest, and learns again with the episodes that the sample did not account for.
#include <hame/behavior/procedure_codec.hpp>
#include <hame/behavior/replay.hpp>
#include <hame/trace/tasks.hpp>
#include <hame/value/json.hpp>

#include "learner.hpp"
#include "preconditions.hpp"
#include "tidy.hpp"

namespace hame::staticize {
namespace {

Procedure learn_in(Manner manner, const PassContext& pass, std::span<const uint32_t> sample,
                   std::span<const uint32_t> failed) {
  Draft draft(Corpus::of(pass), pass.rows<Flow>(), sample);
  if (pass.option("customers", "first-call") == "episodes") {
    for (uint32_t number = 0; Walk& walk : draft.roots) {
      walk.subject = number++;
    }
  }
  Procedure& procedure = draft.procedure;
  procedure.root = {Sequence{},
                    Learner(draft, pass.services(), manner).learn_block(pointers_to(draft.roots))};
  if (tools_of(procedure).empty()) {
    procedure.root = {Handoff{"the episodes support no call"}};
  }
  tidy(draft);
  add_preconditions(draft, failed);
  return std::move(procedure);
}

size_t count_reproduced(const Procedure& procedure, const Corpus& corpus,
                        std::span<const uint32_t> sample) {
  const Replayer replayer(procedure, corpus);
  return static_cast<size_t>(std::ranges::count_if(
      sample, [&](uint32_t index) { return replayer.replay(corpus.episodes[index]).reproduced; }));
}

bool has_joins(const Procedure& procedure) {
  bool found = false;
  for_each_node(procedure.root, [&](const Node& node) {
    const auto is_join = [](const Node& arm) {
      return arm.as<Sequence>() && arm.children.empty();
    };
    found = found || (node.as<Branch>() && std::ranges::any_of(node.children, is_join));
  });
  return found;
}

Procedure learn(const PassContext& pass, std::span<const uint32_t> sample,
                std::span<const uint32_t> failed) {
  constexpr size_t episodes_per_support = 50;
  const Corpus corpus = Corpus::of(pass);
  const size_t least_support =
      pass.count_option("min-support", std::max<size_t>(2, sample.size() / episodes_per_support));
  Procedure joined = learn_in({least_support}, pass, sample, failed);
  const size_t reproduced = count_reproduced(joined, corpus, sample);
  if (10 * reproduced >= 9 * sample.size() || !has_joins(joined)) {
    return joined;
  }
  Procedure apart = learn_in({least_support, false}, pass, sample, failed);
  return std::move(count_reproduced(apart, corpus, sample) > reproduced ? apart : joined);
}

struct Staticize {
  static constexpr auto needs =
      names(Episode::artifact, Call::artifact, Message::artifact, Flow::artifact);
  static constexpr auto makes = names(procedure_artifact);
  static constexpr auto options = names("sample", "min-support", "customers");

  static void run(const PassContext& pass) {
    const Corpus corpus = Corpus::of(pass);
    if (const std::string by = pass.option("customers", "first-call");
        by != "first-call" && by != "episodes") {
      throw UsageError("staticize.customers must be first-call or episodes");
    }
    const size_t most = pass.count_option("sample", 1000);
    std::vector<uint32_t> rest = episodes_that(Outcome::succeeded, pass);
    std::vector<uint32_t> sample = take_sample(rest, most, corpus);
    std::vector<uint32_t> all_failed = episodes_that(Outcome::failed, pass);
    const std::vector<uint32_t> failed = take_sample(all_failed, most, corpus);
    Procedure procedure = learn(pass, sample, failed);

    // If most episodes are not reproduced, more of them will not help; only wrong writes matter.
    const Replayer replayer(procedure, corpus);
    std::vector<uint32_t> wrong;
    std::vector<uint32_t> missed;
    for (const uint32_t index : rest) {
      const Replay replay = replayer.replay(corpus.episodes[index]);
      if (!replay.reproduced) {
        (replay.wrong_write ? wrong : missed).push_back(index);
      }
    }
    if (10 * missed.size() < rest.size()) {
      wrong.insert(wrong.end(), missed.begin(), missed.end());
    }
    if (!wrong.empty()) {
      std::ranges::copy(take_sample(wrong, most, corpus), std::back_inserter(sample));
      procedure = learn(pass, sample, failed);
    }
    pass.write(procedure_artifact, to_pretty_json(to_value(procedure)));
  }
};

}  // namespace
}  // namespace hame::staticize

HAME_PASS(hame::staticize::Staticize, "staticize",
          "Merge the successful episodes into one procedure");
