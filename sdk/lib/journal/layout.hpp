// Where things are in a campaign's folder.
#pragma once

#include <hame/base/file.hpp>

namespace hame::campaign {

// At the root, and at the same paths in every session and evaluation.
inline constexpr const char* task_name = "kapso_task.md";
inline constexpr const char* evaluation_name = "kapso_evaluation";
inline constexpr const char* data_name = "kapso_datasets";
inline constexpr const char* prepared_name = "prepared";

// In an attempt's folder.
inline constexpr const char* diff_name = "diff.patch";
inline constexpr const char* output_name = "evaluation_output.txt";

struct Layout {
  fs::path root;

  fs::path records() const { return root / ".kapso"; }
  fs::path journal() const { return records() / "journal.jsonl"; }
  fs::path status() const { return records() / "status.json"; }
  fs::path holdout() const { return records() / "holdout"; }
  fs::path log() const { return records() / "build.log"; }
  fs::path session(const std::string& name) const { return records() / "sessions" / name; }
  fs::path attempt(const std::string& branch) const { return records() / "attempts" / branch; }

  // Where a reply waits for the engine, which alone writes the journal.
  fs::path reply(int request) const {
    return records() / "inbox" / (std::to_string(request) + ".txt");
  }

  // The engine holds the journal's lock for as long as it runs.
  bool has_engine() const {
    return fs::exists(journal()) && File(journal()).is_locked_by_another();
  }
};

// Has a link to each campaign of this user.
inline fs::path campaign_links(const fs::path& home) {
  return home / "campaigns";
}

}  // namespace hame::campaign
