// What the command line, the daemon and the MCP control plane all do with captures.
#pragma once

#include <hame/store/store.hpp>

namespace hame {

const char* status_of(const Capture& capture);
Value describe_capture(Values make, const Capture& capture);

// From an object with `host`, `adapter`, `note` and `capture_id`, each of which may be missing.
// Returns `capture_id` and `capture_token`.
Value start_capture(Store& store, Value request);

// `capture_id`, `events`, `episodes`, `fidelity`, and `outcomes` by episode.
Value summarise(Store& store, Values make, const std::string& id);

// Each episode, with an object that has its `reward` or its `verdict`. All are recorded, or none.
using Labels = std::vector<std::pair<std::string, Value>>;
void label_episodes(Store& store, const std::string& id, const Labels& labels);

}  // namespace hame
