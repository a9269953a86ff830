#include "campaign.hpp"

#include <fmt/format.h>

#include <hame/base/digest.hpp>

namespace hame::campaign {

uint32_t Campaign::seed_for(std::string_view purpose) const {
  // 28 bits, which every language's generator takes.
  const std::string digest = sha256(fmt::format("{} {}", launch.seed, purpose));
  return static_cast<uint32_t>(std::stoul(digest.substr(0, 7), nullptr, 16));
}

void Campaign::expect_same_harness() const {
  if (harness.root.empty()) {
    return;
  }
  if (const std::string now = fs::is_directory(harness.root) ? hash_harness(harness.root) : "gone";
      now != harness.identity.hash) {
    throw Error(
        fmt::format("the harness {} was {} at the launch, and is now {}; undo the change in "
                    "{}, and resume",
                    harness.identity.name, harness.identity.hash, now, harness.root.string()));
  }
}

}  // namespace hame::campaign
