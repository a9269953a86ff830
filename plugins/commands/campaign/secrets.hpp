// The credentials that must stay out of a campaign's commits and records. Any thread.
#pragma once

#include <mutex>

#include "crew.hpp"

namespace hame::campaign {

class Credentials {
 public:
  Credentials(const Services& services, const Launch& launch, const Harness& harness,
              const Crew& crew);

  // Looked for anew, since the user may add one for a session that asked. None is forgotten.
  Variables now() const;

  std::string mask(std::string text) const;

  // The .env files of the folders that the campaign was made from.
  const std::vector<fs::path>& files() const { return files_; }

 private:
  Services services_;
  const Harness& harness_;
  std::map<std::string, const Agent*> agents_;  // by host
  std::vector<fs::path> files_;
  mutable std::mutex mutex_;
  mutable Variables known_;
};

}  // namespace hame::campaign
