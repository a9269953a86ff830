// Keeps a session's copies of the user's login files in step with the user's own. A refresh token
// works once, so whichever side refreshes, the other must follow at once. A link or a mount would
// not do: hosts replace these files by renaming.
#pragma once

#include <hame/base/untrusted_folder.hpp>
#include <hame/host_types.hpp>

namespace hame {

class SharedLogin {
 public:
  // `record` is where it remembers what it has copied, so that a later process can `settle` for
  // one that was killed.
  SharedLogin(UntrustedFolder home, fs::path record);

  void copy_in(const std::vector<LoginFile>& files);
  void keep_in_step();

  // A last step, after which the session's home holds no login.
  void settle();

 private:
  struct Copy {
    LoginFile file;
    std::string user_digest;  // of each side, when they were last in step
    std::string copy_digest;
  };

  void save() const;

  UntrustedFolder home_;
  fs::path record_;
  std::vector<Copy> copies_;
};

}  // namespace hame
