// What a check of someone's files has found.
#pragma once

#include <algorithm>
#include <string>
#include <vector>

namespace hame {

struct Finding {
  bool fails = false;  // else it is a warning
  std::string file;
  int line = 1;
  std::string message;
};

using Findings = std::vector<Finding>;

inline size_t count_failures(const Findings& findings) {
  return static_cast<size_t>(std::ranges::count(findings, true, &Finding::fails));
}

}  // namespace hame
