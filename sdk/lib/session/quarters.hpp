// What a session has outside its project, in $HAME_HOME/sessions/ID: a home for its host, and a
// temporary folder. Logins and the host's own files thus stay out of a folder that users share.
// It is kept, for resuming, until the session's records are gone and it was unused for 30 days.
#pragma once

#include <hame/services.hpp>
#include <hame/session/login.hpp>

namespace hame {

class Quarters {
 public:
  // Also tidies up after sessions that were killed, or whose records are gone.
  Quarters(const Services& services, const std::string& id, const fs::path& session_folder);
  Quarters(const Quarters&) = delete;
  Quarters& operator=(const Quarters&) = delete;
  ~Quarters();

  static fs::path home_of(const Services& services, const std::string& id);

  // For a session that is not running, and will not be continued.
  static void discard(const Services& services, const std::string& id);

  const UntrustedFolder& home() const { return home_; }
  fs::path temporary() const { return root_ / "run/tmp"; }

  // For Hame's and the runner's files of one run. The session cannot see it.
  fs::path scratch() const { return root_ / "run"; }

  SharedLogin& login() { return login_; }

 private:
  Services services_;
  fs::path root_;
  std::optional<File> lock_;
  UntrustedFolder home_;
  SharedLogin login_;
};

}  // namespace hame
