// Each kind of contest fills a task's data/ and evaluation/, and says what its brief needs.
#pragma once

#include <hame/base/file.hpp>

#include "verbs.hpp"

namespace hame::contest {

inline constexpr const char* harness_name = "competitive-programming";

struct Task {
  std::string name;
  bool maximize = false;
  std::string brief;
  double evaluation_minutes = 0;
  std::vector<std::string> notes;  // what was found or chosen, for the user to check
};

// `scratch` is thrown away afterwards.
struct Site {
  fs::path root;
  fs::path scratch;
};

bool is_scored(const InitRequest& request);
Task make_scored(const Services& services, const InitRequest& request, const Site& site);
Task make_leaderboard(const Services& services, const InitRequest& request, const Site& site);

}  // namespace hame::contest
