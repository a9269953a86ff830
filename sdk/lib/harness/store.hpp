// Finds the harness that a reference names: bundled, in a folder, or fetched from git.
#pragma once

#include <hame/harness/harness.hpp>
#include <hame/harness/reference.hpp>
#include <hame/services.hpp>

namespace hame {

struct FetchedHarness {
  std::string source;
  std::string commit;
  bool moves = false;  // it is a branch, not a tag or a commit
};

class HarnessStore {
 public:
  explicit HarnessStore(const Services& services);

  // A git reference is fetched the first time that it is named.
  Harness open(const std::string& reference) const;

  // References to each.
  static std::vector<std::string> bundled();
  std::vector<std::string> fetched() const;

  // Both refuse what has not been fetched. `update` returns the state before and after.
  std::pair<FetchedHarness, FetchedHarness> update(const std::string& reference) const;
  FetchedHarness remove(const std::string& reference) const;

 private:
  fs::path entry_for(const GitReference& reference) const;
  GitReference expect_fetched(const std::string& reference, std::string_view verb) const;
  void fetch(const GitReference& reference, bool again) const;

  Services services_;
  fs::path root_;
  size_t page_warning_lines_;
};

}  // namespace hame
