// A folder that an agent can write. Hame reads and writes in it from outside the sandbox, so a
// link that the agent left there must lead Hame nowhere.
#pragma once

#include <optional>

#include <hame/base/file.hpp>

namespace hame {

class UntrustedFolder {
 public:
  explicit UntrustedFolder(fs::path root) : root_(std::move(root)) {}

  const fs::path& root() const { return root_; }

  // Nothing unless it is a plain file that is reached by no link.
  std::optional<std::string> read(const fs::path& relative, size_t most = size_t{64} << 20) const;

  // Replaces the file in one step, and whatever stands in the way of its folders.
  void write(const fs::path& relative, std::string_view bytes, mode_t mode = 0600) const;

  void remove(const fs::path& relative) const;

  // Leaves nothing at `relative`, and real folders above it. The result is safe to write to only
  // while no agent runs.
  fs::path clear(const fs::path& relative) const;

 private:
  fs::path root_;
};

}  // namespace hame
