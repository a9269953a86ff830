// Stands in for the store, for the fuzzers of what makes events.
#pragma once

#include <algorithm>

#include <hame/store/cleaner.hpp>

#include "fuzz.hpp"

namespace hame::fuzzing {

// Checks and redacts the events, as the store does.
inline constexpr hame_import_target checking_target{
    nullptr,
    [](void*, const hame_episode_events* episode) -> int {
      static Cleaner cleaner({}, "key");
      EventBatch batch = EventBatch::copy_of(*episode);
      batch.origin.clear();  // or secrets would pile up from one input to the next
      try {
        cleaner.clean(batch);
      } catch (const Error&) {
        // Only a payload that is nested too deeply may be refused.
        for (const NewEvent& event : batch.events) {
          if (std::ranges::count(event.payload, '[') + std::ranges::count(event.payload, '{') >
              500) {
            return HAME_FAILED;
          }
        }
        require(false, "the store takes the events");
      }
      return HAME_OK;
    },
    [](void*, uint64_t, hame_text reason) -> int {
      require(reason.size > 0, "a rejected line has a reason");
      return HAME_OK;
    },
    [](void*, uint64_t) {}, [](void*, uint64_t) -> const char* { return nullptr; }};

// An input's first line names a plugin, and the rest is for it.
inline std::pair<std::string, std::string_view> plugin_and_rest(std::string_view input) {
  const size_t end = std::min(input.find('\n'), input.size());
  return {std::string(input.substr(0, end)), input.substr(std::min(end + 1, input.size()))};
}

}  // namespace hame::fuzzing
