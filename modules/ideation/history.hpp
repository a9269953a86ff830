// What was tried, for a prompt whose size does not grow with the campaign.
#pragma once

#include <hame/stage_types.hpp>

namespace hame {

// The latest attempts and the best one in full, and the others in a line each.
std::string describe_history(const StageContext& context);

// The move that the latest attempts speak for.
std::string advise(const StageContext& context);

}  // namespace hame
