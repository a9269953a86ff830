#include "campaign.hpp"

#include <fmt/format.h>

#include <hame/base/digest.hpp>
#include <hame/harness/parts.hpp>
#include <hame/harness/report.hpp>

namespace hame::campaign {

uint32_t Campaign::seed_for(std::string_view purpose) const {
  // 28 bits, which every language's generator takes.
  const std::string digest = sha256(fmt::format("{} {}", launch.seed, purpose));
  return static_cast<uint32_t>(std::stoul(digest.substr(0, 7), nullptr, 16));
}

void Campaign::set_branch(const git::Repository& repository, const std::string& name,
                          const std::string& commit) const {
  if (const std::string kept = repository.set_branch(name, commit); !kept.empty()) {
    services.log(fmt::format(
        "The branch {} had commits that are not the campaign's. They are now on {}.", name, kept));
  }
}

void Campaign::expect_same_harness() const {
  if (harness.root.empty()) {
    return;
  }
  Findings ignored;
  const FileDigests files =
      fs::is_directory(harness.root) ? list_files(harness.root, ignored) : FileDigests();
  if (files != harness.files) {
    throw Error(fmt::format(
        "the harness {} was {} at the launch, and is now {}:\n{}Undo that in {}, and resume.",
        harness.identity.name, harness.identity.hash, hash_of(files),
        list_differences(harness.files, files), harness.root.string()));
  }
}

}  // namespace hame::campaign
