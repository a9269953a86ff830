// What each verb of `hame capture` does, once its command line is parsed.
#pragma once

#include <hame/compiler/compiler.hpp>
#include <hame/store/store.hpp>

namespace hame::capture {

struct ImportOptions {
  std::vector<std::string> files;
  std::string format;
  bool skip_bad = false;
};

struct StartOptions {
  std::string id;
  CaptureLabels labels{"jdsl", "hooks"};
  bool install = false;
  std::string project = ".";
};

struct OutcomeOptions {
  std::vector<std::string> episodes;  // names or globs
  bool all = false;
  bool unlabelled = false;
  std::string file;
  std::string reward;
  std::string verdict;
};

void import_logs(const Services& services, const std::string& id, const ImportOptions& options,
                 bool json);
void export_episodes(const Services& services, const std::string& id);
void inspect(const Services& services, const std::string& id, const CompilerOptions& options);

void record_outcomes(const Services& services, const std::string& id,
                     const OutcomeOptions& options, bool json);

void start(const Services& services, const StartOptions& options, bool json);
void list(const Services& services, bool json);
void finish(const Services& services, const std::string& id, bool json);
void verify(const Services& services, const std::string& id, bool json);
void remove(const Services& services, const std::vector<std::string>& ids, bool json);
void collect_garbage(const Services& services, const std::optional<double>& older_than_days,
                     bool json);

// Prints the sentence, or the capture's id, `ok` and the counts.
void confirm(const std::string& id, const std::string& sentence, bool json,
             const std::map<std::string, size_t>& counts = {});

}  // namespace hame::capture
