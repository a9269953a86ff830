// Steps a module's stage to its result, with the journal's answers first and then new sessions.
#pragma once

#include "lane.hpp"

namespace hame::campaign {

// Its sessions start from `commit`, except that an implementation's build on one another.
StageStep run_module(Lane& lane, const Attempt& attempt, StageContext context,
                     const std::string& commit);

// Fails the build, in such a way that a resume runs the module's last session again.
[[noreturn]] void refuse_answer(Campaign& campaign, const Attempt& attempt,
                                const std::string& module, const std::string& message);

}  // namespace hame::campaign
