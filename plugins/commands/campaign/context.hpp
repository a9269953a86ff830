// What a stage is told.
#pragma once

#include "campaign.hpp"

namespace hame::campaign {

// Without the answers, and the next session's output.
StageContext make_context(const Campaign& campaign, const Attempt& attempt,
                          const std::string& module);

// The folder in which a module's sessions find the attempt's diff and the evaluator's output.
fs::path evidence_folder(const Layout& layout, const Attempt& attempt, const std::string& module);

}  // namespace hame::campaign
