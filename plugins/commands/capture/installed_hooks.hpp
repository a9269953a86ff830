// Puts a capture's hooks into a project, and takes them out again. The project's file only names a
// file in $HAME_HOME/hooks, which has the token.
#pragma once

#include <hame/host_types.hpp>
#include <hame/store/store.hpp>

namespace hame::capture {

class HookInstallation {
 public:
  // Changes nothing yet. Throws if the host has no hooks, or the project's settings cannot be
  // read.
  HookInstallation(const Services& services, const std::string& host, const fs::path& project);

  const fs::path& file() const { return file_; }
  const std::string& note() const { return hooks_.note; }

  // In place of any other capture's.
  void install(Store& store, const std::string& capture) const;

 private:
  Services services_;
  fs::path record_;
  std::string command_;
  ProjectHooks hooks_;
  fs::path file_;
};

// Returns the projects' files that it has changed.
std::vector<std::string> uninstall_hooks(const Services& services, const Store& store,
                                         const std::string& capture);

}  // namespace hame::capture
