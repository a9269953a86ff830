// The evaluator's side of the contract: how it is run, and what it reports.
#pragma once

#include <hame/journal/events.hpp>

namespace hame::campaign {

inline constexpr const char* result_name = "result.json";

// The command for the evaluator in `folder`, once that appears as kapso_evaluation/. Throws, with
// the fix, if it cannot tell.
std::string evaluator_command(const fs::path& folder, const Launch& launch);

// From the end of the evaluator's stdout, and its result.json if it wrote one.
Measured read_score(std::string_view output, const std::optional<std::string>& result);

}  // namespace hame::campaign
