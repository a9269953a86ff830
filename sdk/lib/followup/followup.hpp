// Runs the module `learning` or `deployment` on a campaign: its harness, its stage and its
// sessions.
#pragma once

#include <hame/journal/reader.hpp>
#include <hame/session/session.hpp>
#include <hame/stage.hpp>

namespace hame::campaign {

struct FollowupChoice {
  std::string harness;
  std::string stage;
  AgentChoice agent;
};

// The campaign's, from its source as that is now, or else the one given. Throws if that has
// another name, if the source is gone, or if this machine lacks what the module needs.
Harness harness_for(const Services& services, const Launch& launch, const std::string& given,
                    const std::string& module);

// Hides the campaign, and all that its own sessions could not see.
std::vector<SandboxRule> rules_around(const CampaignReader& campaign);

// The next number that has no folder in `folder`.
int next_number(const fs::path& folder);

class Followup {
 public:
  Followup(const Services& services, const CampaignReader& campaign, std::string module,
           const FollowupChoice& choice);

  const Harness& harness() const { return harness_; }
  const Agent& agent() const { return agent_; }

  // Without the credentials that a session could come by.
  std::string mask(std::string text) const;

  // With the task, and no answers yet.
  StageContext context() const;

  struct Place {
    int number;  // of this learning or deployment
    fs::path directory;
    std::vector<fs::path> readable;
    Variables variables;
  };

  // `check` says what is wrong with a result, or "". The stage hears that, and may try again. Its
  // last result is returned even so. Throws if it has none.
  StageStep run(StageContext context, const Place& place,
                const std::function<std::string(const StageStep&)>& check) const;

 private:
  StageAnswer hold_session(const std::string& name, const Place& place,
                           const std::string& prompt) const;

  const Services& services_;
  const CampaignReader& campaign_;
  std::string module_;
  Harness harness_;
  ModuleChoice choice_;
  Stage stage_;
  Agent agent_;
};

}  // namespace hame::campaign
