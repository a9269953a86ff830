// A contest's site, through the `kaggle` program. Each call throws with what that printed.
#pragma once

#include <hame/services.hpp>

#include "ledger.hpp"

namespace hame::contest {

// The longest that an upload may take.
inline constexpr double upload_seconds = 30 * 60;

// The site may have done what it was asked.
struct Unanswered : Error {
  using Error::Error;
};

// What of a kernel-metadata.json is sent, in one spelling.
std::string kernel_settings(std::string_view metadata, const std::string& code_file);

struct Page {
  std::string name;
  std::string content;
};

struct Listed {
  std::string reference;
  std::string at;
  std::string description;
  State state = State::pending;
  std::optional<double> score;  // the public one
};

struct KernelRun {
  bool has_ended = false;
  std::string failure;
};

class Kaggle {
 public:
  // Throws, with the fix, if the program is not installed.
  Kaggle(const Services& services, std::string slug);

  std::vector<Page> pages() const;
  void download(const fs::path& folder) const;
  int daily_limit() const;

  // Nothing unless the leaderboard's order shows it.
  std::optional<bool> ranks_higher_first() const;

  // The team's latest.
  std::vector<Listed> submissions() const;
  std::string why_failed(const std::string& reference) const;

  // Both return the site's reference.
  std::string submit_file(const fs::path& file, const std::string& description) const;
  std::string submit_kernel(const std::string& kernel, const std::string& description) const;

  // Returns OWNER/NAME/VERSION. `folder` is scratch space.
  std::string push_kernel(const Parcel& parcel, const fs::path& folder) const;
  KernelRun kernel_run(const std::string& kernel) const;

 private:
  std::string ask(std::vector<std::string> words, double seconds = 120) const;

  Services services_;
  std::string slug_;
};

}  // namespace hame::contest
