// A local git repository, with libgit2. Commits are named by their full ids. One thread at a time;
// several Repository objects can write one repository, and share no lock but a branch's own.
#pragma once

#include <memory>
#include <optional>
#include <vector>

#include <hame/base/file.hpp>

struct git_repository;

namespace hame::git {

class Repository {
 public:
  // Makes it if the folder has none. Files go in and out byte for byte, with no filter.
  static Repository make(const fs::path& folder, const std::vector<std::string>& ignored);

  static void make_bare(const fs::path& folder);

  // Only this folder's own.
  explicit Repository(const fs::path& folder);

  // The one that the folder is in, if any.
  static std::optional<Repository> around(const fs::path& folder);

  git_repository* handle() const { return handle_.get(); }
  fs::path work_folder() const;
  fs::path git_folder() const;
  fs::path objects_folder() const;

  // From the top of the work folder.
  std::vector<std::string> tracked_files() const;
  bool ignores(const std::string& path) const;

  // A parent that is "" is left out.
  std::string commit(const std::string& tree, const std::vector<std::string>& parents,
                     const std::string& message) const;
  // If someone else had committed to it, returns the branch that now has their commits.
  std::string set_branch(const std::string& name, const std::string& commit) const;

  // Cut after about `most` bytes.
  std::string diff(const std::string& from, const std::string& to, size_t most) const;

  // Leaves the work folder at the branch. True if it had changes, which are then in a stash.
  bool switch_to(const std::string& branch, const std::string& commit) const;

  // Those of a process that was killed. Only for the one process that may write the repository.
  void remove_stale_locks() const;

 private:
  explicit Repository(git_repository* handle);

  std::shared_ptr<git_repository> handle_;
};

// From now on, each new object and branch waits for the disk. Not while other threads use git.
void set_durable();

}  // namespace hame::git
