// Counts, for each claim, the episodes that bear it out and those that do not. A failed episode
// supports nothing; it is counted against each claim that it shares.
#include <algorithm>
#include <map>
#include <utility>

#include <fmt/format.h>

#include <hame/artifacts.hpp>
#include <hame/base/text.hpp>
#include <hame/trace/grades.hpp>
#include <hame/value/json.hpp>

namespace hame {
namespace {

// Counts each episode once, given that episodes come in order.
struct Tally {
  size_t good = 0;
  size_t failed = 0;
  uint32_t last_episode = no_index;

  void add(uint32_t episode, bool has_failed) {
    if (std::exchange(last_episode, episode) != episode) {
      ++(has_failed ? failed : good);
    }
  }
};

// A question that claims answer: where an argument comes from, what comes before a tool, or what
// follows a failure.
struct Topic {
  Claim claim;
  ValueId tool;
  ValueId detail;
  auto operator<=>(const Topic&) const = default;
};

struct Answers {
  Tally applicable;
  std::map<std::pair<Claim, ValueId>, Tally> by_answer;
  ValueId unexplained_value = 0;
  bool unexplained_varies = false;
};

struct Row {
  Topic topic;
  ValueId other;
  size_t applicable;
  Tally tally;
};

std::vector<Row> count(const PassContext& pass) {
  const auto episodes = pass.rows<Episode>();
  std::map<Topic, Answers> topics;
  for (const Candidate& each : pass.rows<Candidate>()) {
    const bool has_failed = episodes[each.episode].outcome == Outcome::failed;
    const bool is_unexplained = each.claim == Claim::semantic;
    Answers& answers =
        topics[{is_unexplained ? Claim::dataflow : each.claim, each.tool, each.detail}];
    answers.applicable.add(each.episode, has_failed);
    answers.by_answer[{each.claim, is_unexplained ? 0 : each.other}].add(each.episode, has_failed);
    if (is_unexplained && !has_failed) {
      const ValueId before = std::exchange(answers.unexplained_value, each.other);
      answers.unexplained_varies =
          answers.unexplained_varies || !each.detail || (before && before != each.other);
    }
  }
  std::vector<Row> rows;
  for (const auto& [topic, answers] : topics) {
    for (const auto& [answer, tally] : answers.by_answer) {
      // An argument that never changes takes no judgment, and nothing comes before a first call.
      const bool says_nothing = answer.first == Claim::semantic
                                    ? !answers.unexplained_varies
                                    : answer.first == Claim::control && !answer.second;
      if (tally.good > 0 && !says_nothing) {
        rows.push_back({{answer.first, topic.tool, topic.detail},
                        answer.second,
                        answers.applicable.good,
                        tally});
      }
    }
  }
  const Values values = pass.values();
  std::ranges::sort(rows, {}, [&](const Row& row) {
    return std::tuple(row.topic.claim, SIZE_MAX - row.tally.good, values[row.topic.tool].text(),
                      values[row.topic.detail].text(), values[row.other].text());
  });
  return rows;
}

Value claim_of(const Row& row, Values make) {
  const Value tool = make[row.topic.tool];
  const Value detail = make[row.topic.detail];
  const Value other = make[row.other];
  switch (row.topic.claim) {
    case Claim::dataflow:
      return make.object(
          {{"source", other}, {"target", make.object({{"tool", tool}, {"argument", detail}})}});
    case Claim::control:
      return make.object({{"before", other}, {"after", tool}});
    case Claim::recovery:
      return make.object({{"on_error_of", tool},
                          {"error_class", detail},
                          {"recover_with", other ? other : make.null()}});
    default:
      return detail
                 ? make.object(
                       {{"kind", make.string("argument")}, {"tool", tool}, {"argument", detail}})
                 : make.object(
                       {{"kind", make.string("predict")}, {"outputs", make.array({&tool, 1})}});
  }
}

Value to_value(const Row& row, size_t number, Values make) {
  const char* type = claim_names.at(static_cast<size_t>(row.topic.claim));
  const size_t support = row.tally.good;
  const size_t counterexamples = row.applicable - support;
  const bool is_contested = counterexamples > 0 || row.tally.failed > support;
  return make.object({
      {"candidate_id", make.string(fmt::format("cand_{}_{:03}", lower(type), number))},
      {"type", make.string(type)},
      {"claim", claim_of(row, make)},
      {"evidence", make.object({{"applicable", make.number(row.applicable)},
                                {"support", make.number(support)},
                                {"counterexamples", make.number(counterexamples)},
                                {"failed_episodes", make.number(row.tally.failed)}})},
      {"grade", make.string(evidence_grade(support, counterexamples))},
      {"status", make.string(is_contested  ? "contested"
                             : support > 1 ? "accepted"
                                           : "proposed")},
  });
}

struct Consolidate {
  static constexpr auto needs = names(Episode::artifact, Candidate::artifact);
  static constexpr auto makes = names(evidence_artifact);

  static void run(const PassContext& pass) {
    const Values make = pass.values();
    size_t number = 0;
    pass.write(evidence_artifact, to_pretty_json(make.array_of(count(pass), [&](const Row& row) {
                 return to_value(row, ++number, make);
               })));
  }
};

}  // namespace
}  // namespace hame

HAME_PASS(hame::Consolidate, "consolidate", "Count the support for each claim, and grade it");
