// The ticket office of a leaderboard contest, which runs beside the engine. Through it confined
// sessions submit and read scores, with neither the user's login nor a ledger that they can write.
#pragma once

#include <hame/journal/launch.hpp>
#include <hame/journal/layout.hpp>
#include <hame/process/child.hpp>
#include <hame/sandbox/sandbox.hpp>

namespace hame::campaign {

// Throws if the data is a leaderboard's, and its office could not serve this launch.
void expect_office_can_open(const Launch& launch);

class Office {
 public:
  // Does nothing unless the campaign's data describes a leaderboard contest.
  void open(const Services& services, const Layout& layout);

  // A ticket was spent on it, so it is committed even if git would ignore it.
  bool is_entry(std::string_view path) const {
    return !folder_.empty() && (path == "submission.csv" || path.starts_with("kernel/"));
  }

  std::vector<SandboxRule> rules() const;
  Variables variables() const;

 private:
  std::optional<Child> process_;
  fs::path folder_;
};

}  // namespace hame::campaign
