#include "office.hpp"

#include <hame/base/text.hpp>
#include <hame/process/own_verb.hpp>

namespace hame::campaign {
namespace {

constexpr const char* descriptor_name = "contest.json";

// The office reads it properly, and says what is wrong with it.
bool has_leaderboard(const fs::path& data) {
  const fs::path descriptor = data / descriptor_name;
  return !data.empty() && fs::is_regular_file(descriptor) &&
         read_file(descriptor, size_t{1} << 16).contains(R"("daily_quota")");
}

}  // namespace

void expect_office_can_open(const Launch& launch) {
  if (has_leaderboard(launch.data) && launch.evaluates_elsewhere()) {
    throw Error(
        "a leaderboard's scores come from the ticket office on this machine; pass --runner local");
  }
}

void Office::open(const Services& services, const Layout& layout) {
  if (!has_leaderboard(layout.root / data_name)) {
    return;
  }
  std::vector<std::string> words = global_flags();
  words.insert(words.begin(), own_program());
  words.insert(words.end(), {"contest", "office", layout.root / data_name / descriptor_name});
  folder_ = process_.emplace(services, words).read_line().value_or("");
  if (folder_.empty()) {
    throw Error("the contest's ticket office did not open; mend what it says above, and resume");
  }
}

std::vector<SandboxRule> Office::rules() const {
  if (folder_.empty()) {
    return {};
  }
  return {{Access::read, folder_.parent_path()}, {Access::read, own_program()}};
}

Variables Office::variables() const {
  if (folder_.empty()) {
    return {};
  }
  return {{"HAME_CONTEST_OFFICE", folder_},
          {"HAME_CONTEST_LEDGER", folder_.parent_path() / "ledger.json"},
          {"PATH", folder_.native() + ":" + variable("PATH")}};
}

}  // namespace hame::campaign
