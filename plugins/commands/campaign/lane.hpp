// Where one attempt at a time is made and measured. Lane 0 is the engine's own.
#pragma once

#include <hame/git/checkout.hpp>

#include "campaign.hpp"

namespace hame::campaign {

// An evaluation on another machine, which the next engine takes over if this one is killed.
class DetachedJob {
 public:
  DetachedJob(const Campaign& campaign, const fs::path& lane_folder)
      : campaign_(campaign), file_(lane_folder / "detached") {}

  // `purpose` is one line that tells this evaluation from every other of the campaign.
  void remember(const std::string& purpose, const std::string& handle) const;
  void forget() const { fs::remove(file_); }

  // "" unless it is for that purpose.
  std::string handle_for(const std::string& purpose) const;

  void end() const;
  static void end_all(const Campaign& campaign);

 private:
  const Campaign& campaign_;
  fs::path file_;
};

class Lane {
 public:
  Lane(Campaign& campaign, int number);

  Campaign& campaign() const { return campaign_; }
  git::Checkout& checkout() { return checkout_; }
  fs::path scratch() const { return folder_ / "scratch"; }

  // Also ends an evaluation that still runs in the checkout.
  void reset(const std::string& commit);

  // Remembers the lane's job, so that an engine which takes over can wait for its end.
  void note_job(const std::string& handle) const;

  // Ends what a killed engine left running on this machine.
  static void end_stray_jobs(const Campaign& campaign);

  DetachedJob detached_job() const { return {campaign_, folder_}; }

 private:
  Campaign& campaign_;
  fs::path folder_;
  git::Checkout checkout_;
};

fs::path lanes_folder(const Layout& layout);

}  // namespace hame::campaign
