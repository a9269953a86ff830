// One session of a campaign, from its start to its answer, through whatever comes between: a
// request to the user, a usage limit, a lost login, or the engine's own death.
#pragma once

#include "lane.hpp"

namespace hame::campaign {

struct Sitting {
  const Attempt& attempt;
  SessionName id;
  fs::path output;
  std::string prompt;
  std::string commit;  // to start from; "" for the directory as it is
};

// The seconds that a session of the module would have: 0 for no limit, or nothing for no time.
std::optional<double> session_seconds(const Campaign& campaign, const std::string& module);

// Returns once the answer is in the journal. Throws Waiting while a request is open.
void hold_session(Lane& lane, const Sitting& sitting);

}  // namespace hame::campaign
