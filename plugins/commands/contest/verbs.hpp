// The subcommands of `hame contest`.
#pragma once

#include <optional>

#include <hame/services.hpp>

namespace hame::contest {

// What was not given is empty.
struct InitRequest {
  std::string source;
  std::string out;
  std::optional<bool> maximize;
  bool json = false;

  // For a scored contest.
  std::string problem;
  std::string statement;
  std::string seeds;
  std::string private_seeds;
  std::optional<double> seconds;
  std::optional<double> memory_mb;
  bool batch = false;

  // For a leaderboard.
  std::optional<int> quota;
  std::optional<bool> code;
};

void init(const Services& services, const InitRequest& request);

struct Visit {
  std::string task;
  std::string path;
  std::string message;
  bool wait = false;
  bool json = false;
};

// These return the exit code.
int submit(const Services& services, const Visit& visit);
int status(const Services& services, const Visit& visit);
int score(const Services& services, const Visit& visit);

}  // namespace hame::contest
