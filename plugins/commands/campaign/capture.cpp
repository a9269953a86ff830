#include "capture.hpp"

#include <fmt/format.h>

#include <hame/session/remains.hpp>
#include <hame/trace/events.hpp>

namespace hame::campaign {
namespace {

void capture_session(Campaign& campaign, Recorder& recorder, const Attempt& attempt,
                     const SessionName& session) {
  const fs::path folder = campaign.layout.session(session.name);
  const Agent& agent = campaign.crew.at(session.module).agent;
  auto episodes = session_episodes(campaign.services, agent, folder, campaign.secrets.now());
  const bool was_cut = session.name.contains(".cut-");
  const int reward = attempt.end->beat_parent && !was_cut ? 1 : 0;
  for (EventBatch& episode : episodes) {
    episode.name = session.name + (episode.name.empty() ? "" : "/" + episode.name);
    // Setup belongs to no attempt, and so has no outcome.
    if (attempt.number > 0) {
      episode.events.push_back(
          {event_kind::reward, fmt::format(R"({{"reward":{}}})", reward), "hame/reward"});
    }
  }
  recorder.record(campaign.launch.id, std::move(episodes), "hame");
}

}  // namespace

void capture_sessions(Campaign& campaign, Recorder& recorder, const Attempt& attempt) {
  if (attempt.captured || !attempt.end) {
    return;
  }
  try {
    for (const SessionName& session : attempt.sessions) {
      recorder.open(campaign.launch.id);
      capture_session(campaign, recorder, attempt, session);
      discard_home(campaign.services, campaign.layout.session(session.name));
    }
  } catch (const std::runtime_error& error) {
    campaign.services.log(
        fmt::format("warning: the sessions of {} are not captured: {}. A resume "
                    "tries again",
                    attempt.branch(), error.what()));
    return;
  }
  campaign.journal.append(attempt.number, Captured());
}

}  // namespace hame::campaign
