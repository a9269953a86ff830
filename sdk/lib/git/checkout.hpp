// A folder of files that goes to and from a repository's commits. Nothing in the folder is
// trusted: no link is followed, and its own .git is never read. A file whose stamp has not changed
// is neither read nor written again.
#pragma once

#include <functional>
#include <unordered_map>

#include <hame/base/tree.hpp>
#include <hame/error.hpp>
#include <hame/git/repository.hpp>

namespace hame::git {

// The folder holds something that a commit cannot.
struct Uncommittable : Error {
  using Error::Error;
};

struct Selection {
  // Of a path from the top of the folder, which ends in `/` for a folder. `is_known` if the
  // parent commit has it.
  std::function<bool(const std::string& path, bool is_known)> takes;

  // For the bytes of each file that is new or changed, with those that it had. May be empty.
  std::function<std::string(std::string bytes, std::string_view before)> clean;
};

class Checkout {
 public:
  static constexpr uint64_t largest_file = uint64_t{100} << 20;

  Checkout(const fs::path& repository, fs::path folder);

  // It takes the folder for its work folder, and so goes by the .gitignore files there.
  const Repository& repository() const { return repository_; }
  const fs::path& folder() const { return folder_; }

  // Afterwards the folder holds the commit's files, and nothing else but the names at its top that
  // are spared. Binary files are dated long ago, so that `make` takes none of them for up to date.
  void reset(const std::string& commit,
             const std::function<bool(const std::string&)>& is_spared = {});

  // Gives the folder a .git of its own, on this branch, that borrows the repository's objects.
  void lend_history(const std::string& branch, const std::string& commit) const;

  // Commits what the folder holds. `parent` may be "".
  std::string commit(const std::string& parent, const std::string& message,
                     const Selection& selection);

 private:
  struct KnownFile {
    std::string blob;
    Stamp stamp;
  };
  struct Walk;

  Repository repository_;
  fs::path folder_;
  std::unordered_map<std::string, KnownFile> known_;
};

}  // namespace hame::git
