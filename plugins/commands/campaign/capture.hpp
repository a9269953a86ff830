// Puts an attempt's sessions into the campaign's capture, each as an episode with its reward.
#pragma once

#include <hame/store/recorder.hpp>

#include "campaign.hpp"

namespace hame::campaign {

// Does nothing if that is done. Then the sessions' homes are deleted.
void capture_sessions(Campaign& campaign, Recorder& recorder, const Attempt& attempt);

}  // namespace hame::campaign
