// What each verb of `hame capture` does, once its command line is parsed.
#pragma once

#include <hame/compiler/compiler.hpp>

namespace hame::capture {

struct ImportOptions {
  std::vector<std::string> files;
  std::string format;
  bool skip_bad = false;
};

struct OutcomeOptions {
  std::string episode;
  std::string reward;
  std::string verdict;
};

void import_logs(const Services& services, const std::string& id, const ImportOptions& options,
                 bool json);
void export_episodes(const Services& services, const std::string& id);
void inspect(const Services& services, const std::string& id, const CompilerOptions& options);

void list(const Services& services, bool json);
void record_outcome(const Services& services, const std::string& id, const OutcomeOptions& options,
                    bool json);
void finish(const Services& services, const std::string& id, bool json);
void verify(const Services& services, const std::string& id, bool json);

}  // namespace hame::capture
