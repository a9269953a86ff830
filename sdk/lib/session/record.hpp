// session.json: what a session was staged with, and each run that the host made for it.
#pragma once

#include <hame/session/session.hpp>

namespace hame {

struct RunRecord {
  std::string started_at;
  std::optional<int> exit_code;  // nothing while it runs, or if Hame was killed
  double seconds = 0;
  HostOutcome outcome;
};

struct SessionRecord {
  std::string id;  // a UUID
  std::string host;
  std::string module;
  std::vector<RunRecord> runs;
  std::string model;

  // With no runs, if the folder has no session yet.
  static SessionRecord read(const fs::path& folder);
  void write(const Agent& agent, const SessionSpec& spec) const;

  // The host's id for the session; "" if no run got far enough to tell it.
  std::string host_session() const;
  Usage usage() const;
};

std::string random_uuid();

std::string name_of(Cause cause);

}  // namespace hame
