#include "guard.hpp"

#include <ranges>

namespace hame::campaign {

void Guard::load() {
  const std::lock_guard lock(mutex_);
  folders_ = {{layout_, evaluation_name}, {layout_, data_name}, {layout_, prepared_name}};
}

size_t Guard::inspect(bool wholly) {
  const std::lock_guard lock(mutex_);
  for (Pinned& folder : folders_ | std::views::take(confined_ && !wholly ? 1 : folders_.size())) {
    if (const std::string path = folder.find_change(); !path.empty()) {
      ++changes_;
      latest_change_ = path;
      folder.restore();
    }
  }
  return changes_;
}

std::string Guard::latest_change() const {
  const std::lock_guard lock(mutex_);
  return latest_change_;
}

std::string Guard::find_change_in_evaluator_copy(const fs::path& copy,
                                                 const std::vector<fs::path>& entries) const {
  const std::lock_guard lock(mutex_);
  return folders_.front().find_change_in(copy, entries);
}

}  // namespace hame::campaign
