// Sets a directory up for one session or evaluation: the task statement, the evaluator, the data
// and prepared/. Confined they are mounts. Unconfined the evaluator is a copy, so that it finds
// the candidate from its own path, and the rest are links to the campaign's copies.
#pragma once

#include <hame/sandbox/sandbox.hpp>

#include "campaign.hpp"

namespace hame::campaign {

class Stand {
 public:
  // `directory` is a lane's checkout, or the root for setup. `scratch` is emptied. With
  // `is_in_use` an earlier engine has set it all up, and no file is touched.
  Stand(Campaign& campaign, const fs::path& directory, const fs::path& scratch,
        const fs::path& evaluator, bool is_in_use = false);

  const std::vector<SandboxRule>& rules() const { return rules_; }

  Variables variables() const;

  // Those outside the directory that the agent's file tools must reach.
  const std::vector<fs::path>& linked_folders() const { return linked_; }

  // Where what is written to kapso_evaluation/ is.
  const fs::path& evaluator_folder() const { return throwaway_; }

  // A protected path that was changed since this was made, or "". It is restored.
  std::string find_change() const;

 private:
  void place_evaluator(const fs::path& evaluator, const fs::path& scratch);
  void place_folder(const char* name);

  Campaign& campaign_;
  fs::path directory_;
  bool is_root_;
  bool is_in_use_;
  size_t changes_before_;
  fs::path throwaway_;
  std::vector<fs::path> copied_;  // the evaluator's entries that are not mounts, sorted
  std::vector<SandboxRule> rules_;
  std::vector<fs::path> linked_;
};

}  // namespace hame::campaign
