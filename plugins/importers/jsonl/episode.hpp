// The generic form: a line is a whole episode, with its steps.
#pragma once

#include <hame/importer.hpp>
#include <hame/value.hpp>

namespace hame::jsonl {

struct ParsedEpisode {
  std::string name;
  std::vector<NewEvent> events;
  size_t unknown_steps = 0;
};

// Throws, with the fix, if the record is not a well-formed episode.
ParsedEpisode parse_episode(Value record);

}  // namespace hame::jsonl
