// Watches the pinned folders for all lanes. Any thread.
#pragma once

#include <mutex>

#include "pinned.hpp"

namespace hame::campaign {

class Guard {
 public:
  Guard(Layout layout, bool confined) : layout_(std::move(layout)), confined_(confined) { load(); }

  // After folders were pinned.
  void load();

  // Restores what has changed. Confined, nothing that Hame runs can change the folders, so the
  // data is looked at only if `wholly`. Returns how many changes have ever been found.
  size_t inspect(bool wholly = false);
  std::string latest_change() const;

  std::string find_change_in_evaluator_copy(const fs::path& copy,
                                            const std::vector<fs::path>& entries) const;

 private:
  Layout layout_;
  bool confined_;
  mutable std::mutex mutex_;
  std::vector<Pinned> folders_;  // the evaluator first
  size_t changes_ = 0;
  std::string latest_change_;
};

}  // namespace hame::campaign
