// Reads a campaign, whether or not its engine is running.
#pragma once

#include <hame/journal/layout.hpp>
#include <hame/journal/state.hpp>

namespace hame::campaign {

// Folds the whole lines that follow `offset`, and returns where they end.
uint64_t fold_journal(const Layout& layout, State& state, uint64_t offset = 0);

// By the journal alone: running, waiting, stopped or finished.
const char* recorded_condition(const State& state);

// The status file's clock runs on between the journal's entries.
double latest_clock(const Layout& layout, const State& state);

class CampaignReader {
 public:
  // Throws if the folder has no campaign.
  explicit CampaignReader(const fs::path& folder);

  void catch_up();

  const Layout& layout() const { return layout_; }
  const State& state() const { return state_; }

  // One of the recorded conditions, or else stalled or dead.
  const std::string& condition() const { return condition_; }
  bool has_engine() const { return has_engine_; }

 private:
  Layout layout_;
  State state_;
  uint64_t offset_ = 0;
  bool has_engine_ = false;
  std::string condition_;
};

}  // namespace hame::campaign
