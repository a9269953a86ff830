// What adapters share in turning a hook's payload into the events of a capture.
#pragma once

#include <optional>

#include <hame/logs/episode_events.hpp>

namespace hame {

// A tool call as a hook shows it, before it runs or after.
struct HookedCall {
  std::string id;  // "" if the host has none
  std::string tool;
  Value arguments;
  bool has_ended = false;
  Value result;
  bool failed = false;
};

// The id under any of the names that hosts and shims give it.
std::string call_id_in(Value payload);

// The end of a call brings its start along, in case that was missed.
std::vector<NewEvent> events_of(const HookedCall& call);

// For a payload in a harness's shape: its episode, which for a delegate is SESSION/AGENT; its
// call, if it is about one; and its events if it is not.
std::string episode_in(Value payload);
std::optional<HookedCall> call_in(Value payload);
std::vector<NewEvent> other_events_in(Value payload, std::string_view event);

}  // namespace hame
