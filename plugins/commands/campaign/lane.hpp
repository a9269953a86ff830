// Where one attempt at a time is made and measured. Lane 0 is the engine's own.
#pragma once

#include <hame/git/checkout.hpp>

#include "campaign.hpp"

namespace hame::campaign {

class Lane {
 public:
  Lane(Campaign& campaign, int number);

  Campaign& campaign() const { return campaign_; }
  git::Checkout& checkout() { return checkout_; }
  fs::path scratch() const { return folder_ / "scratch"; }

  // Remembers the lane's job, so that an engine which takes over can wait for its end.
  void note_job(const std::string& handle) const;

  // Ends what a killed engine left running.
  static void end_stray_jobs(const Campaign& campaign);

 private:
  Campaign& campaign_;
  fs::path folder_;
  git::Checkout checkout_;
};

fs::path lanes_folder(const Layout& layout);

}  // namespace hame::campaign
