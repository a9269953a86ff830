#include "trajectory.hpp"

#include <fmt/format.h>

#include <hame/bank/served.hpp>
#include <hame/base/clock.hpp>
#include <hame/base/digest.hpp>
#include <hame/base/text.hpp>
#include <hame/base/untrusted_folder.hpp>
#include <hame/harness/codec.hpp>
#include <hame/stage/codec.hpp>
#include <hame/stage/wording.hpp>

namespace hame::learning {

NLOHMANN_JSON_SERIALIZE_ENUM(Outcome, {{Outcome::unknown, "unknown"},
                                       {Outcome::gain, "gain"},
                                       {Outcome::no_gain, "no gain"}})

namespace {

using campaign::Attempt;

std::optional<double> mean_of(const Attempt& attempt) {
  return attempt.score() ? std::optional(attempt.score()->mean) : std::nullopt;
}

Outcome outcome_of(const Attempt& attempt) {
  const AttemptState state = attempt.state();
  if (attempt.runs().empty() || state == AttemptState::unjudged ||
      state == AttemptState::unverified) {
    return Outcome::unknown;
  }
  return attempt.end->beat_parent ? Outcome::gain : Outcome::no_gain;
}

std::map<std::string, CardUse> cards_used(const campaign::Layout& layout, const Attempt& attempt) {
  std::map<std::string, CardUse> cards;
  for (const campaign::SessionName& session : attempt.sessions) {
    const bool decides = session.module == "ideation" || session.module == "implementation";
    const std::string log = decides ? UntrustedFolder(layout.session(session.name))
                                          .read(fs::path("out") / bank::reads_name)
                                          .value_or("")
                                    : "";
    for (const std::string_view line : lines_of(log)) {
      constexpr size_t longest_line = size_t{64} << 10;  // the agent can write the log
      if (Json read = Json::parse(line.substr(0, longest_line), nullptr, false);
          read.is_object() && read["card"].is_string()) {
        CardUse& use = cards[read["card"]];
        use.was_run |= read["status"].is_string();
        use.run_failed |= read["status"] == "failure";
      }
    }
  }
  return cards;
}

Json measured(const Trial& trial) {
  Json cards = Json::array();
  for (const auto& [id, use] : trial.cards) {
    cards.push_back(id);
  }
  return {{"attempt", trial.attempt.branch()},
          {"parent", trial.attempt.facts().proposal.parent},
          {"state", trial.attempt.state()},
          {"outcome", trial.outcome},
          {"score", mean_of(trial.attempt)},
          {"parent_score", trial.parent_score},
          {"cards_read", cards}};
}

}  // namespace

Trajectory::Trajectory(const campaign::CampaignReader& campaign) : state_(campaign.state()) {
  for (const Attempt& attempt : state_.attempts) {
    if (attempt.number > 0 && attempt.end) {
      trials_.emplace(
          attempt.branch(),
          Trial{attempt, outcome_of(attempt),
                attempt.proposal ? mean_of(*state_.find(attempt.proposal->parent)) : std::nullopt,
                cards_used(campaign.layout(), attempt)});
    }
  }
}

bank::Evidence Trajectory::evidence(const std::string& kind, const Trial& trial,
                                    const std::string& note) const {
  return {kind,
          launch().id,
          trial.attempt.branch(),
          name_of(trial.attempt.state()),
          mean_of(trial.attempt),
          trial.parent_score,
          one_line(note, 600)};
}

std::string Trajectory::attempts_json() const {
  Json all = Json::array();
  for (const Attempt& attempt : state_.attempts) {
    if (const auto trial = trials_.find(attempt.branch()); trial != trials_.end()) {
      const AttemptFacts facts = attempt.facts();
      all.emplace_back(measured(trial->second))
          .update({{"idea", facts.proposal.idea},
                   {"failure", facts.failure},
                   {"verdict", facts.verdict},
                   {"feedback", facts.judgment.value_or(Judgment()).feedback},
                   {"standard_error", facts.score.value_or(Score()).standard_error}});
    }
  }
  return indented(all);
}

std::string Trajectory::folder() const {
  // Two copies of a campaign can go on differently.
  Sha256 digest;
  for (const auto& [branch, trial] : trials_) {
    digest.add(trial.attempt.work.value_or(campaign::Committed()).commit);
  }
  return fmt::format("trajectories/{}/{}-attempts-{:.6}/", launch().id, trials_.size(),
                     digest.finish());
}

std::string Trajectory::manifest_json(const std::optional<HarnessIdentity>& learning_harness,
                                      const std::vector<std::string>& cards) const {
  Json json{{"schema_version", 1},
            {"campaign", launch().id},
            {"learned_at", utc_text()},
            {"objective", launch().brief.objective},
            {"metric", state_.metric},
            {"direction", launch().maximize ? "maximize" : "minimize"},
            {"harness", launch().harness},
            {"delivered", state_.solution ? Json(state_.solution->branch) : Json()},
            {"cards", cards}};
  if (learning_harness &&
      learning_harness->hash != launch().harness.value_or(HarnessIdentity()).hash) {
    json["learning_harness"] = learning_harness;
  }
  for (const auto& [branch, trial] : trials_) {
    json["attempts"].push_back(measured(trial));
  }
  return indented(json);
}

}  // namespace hame::learning
