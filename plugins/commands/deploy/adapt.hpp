// Makes a new deployment: a copy of the solution, the sessions that adapt it, and its proof.
#pragma once

#include <hame/followup/followup.hpp>

#include "record.hpp"

namespace hame::deploy {

struct Wish {
  std::string target = "local";
  std::string branch;
  std::map<std::string, std::string> options;
  Variables values;
  campaign::FollowupChoice choice;
};

// It is then running or failed. Throws, having made nothing, if it could not begin.
Deployment make_deployment(const Services& services, const campaign::CampaignReader& campaign,
                           const Wish& wish);

}  // namespace hame::deploy
