// A scored contest, as its organisers' files and the user's flags give it.
#pragma once

#include <set>

#include "task.hpp"

namespace hame::contest {

using Seeds = std::vector<std::string>;

struct Problem {
  std::string name;
  fs::path tools;
  fs::path statement;
  Seeds public_seeds;
  Seeds private_seeds;
  std::set<fs::path> private_files;  // the user's, which give them away
  std::optional<bool> maximize;
  std::optional<double> seconds;
  std::optional<double> memory_mb;
  bool is_batch = false;  // even if it has a tester
  std::vector<std::string> notes;
};

// All of it is settled, or this throws with the flag that is needed.
Problem read_problem(const InitRequest& request, const fs::path& scratch);

}  // namespace hame::contest
