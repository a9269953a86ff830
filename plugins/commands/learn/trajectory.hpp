// What a campaign's journal shows, as evidence for cards.
#pragma once

#include <hame/bank/card.hpp>
#include <hame/journal/reader.hpp>

namespace hame::learning {

// `unknown` is evidence of nothing: its sessions failed, or nobody reviewed it.
enum class Outcome { unknown, gain, no_gain };

struct CardUse {
  bool was_run = false;
  bool run_failed = false;
};

struct Trial {
  const campaign::Attempt& attempt;
  Outcome outcome;
  std::optional<double> parent_score;
  std::map<std::string, CardUse> cards;  // those that its ideation or implementation opened
};

class Trajectory {
 public:
  explicit Trajectory(const campaign::CampaignReader& campaign);

  const campaign::Launch& launch() const { return *state_.launch; }

  // The attempts that have ended, by branch.
  const std::map<std::string, Trial>& trials() const { return trials_; }

  bank::Evidence evidence(const std::string& kind, const Trial& trial,
                          const std::string& note) const;

  // For the sessions.
  std::string attempts_json() const;

  // The manifest's folder in a bank. A campaign that has gone on since has another.
  std::string folder() const;
  std::string manifest_json(const std::optional<HarnessIdentity>& learning_harness,
                            const std::vector<std::string>& cards) const;

 private:
  const campaign::State& state_;
  std::map<std::string, Trial> trials_;
};

}  // namespace hame::learning
