// What adapters share in reading a host's output.
#pragma once

#include <functional>

#include <hame/base/file.hpp>
#include <hame/host_types.hpp>
#include <hame/value.hpp>

namespace hame {

// Visits each line that is a JSON object. A host may print others, and be cut off in its last.
// The value lasts for the visit.
void for_each_record(const fs::path& path, const std::function<void(Value)>& visit);

// The plain files under a folder that end in .jsonl, in order.
std::vector<fs::path> transcripts_under(const fs::path& folder);

// 0 for anything but a number.
int64_t whole_number(Value value);

// "" for anything but a string.
std::string string_of(Value value);

// What a host's running total has grown by.
Usage since(Usage total, const Usage& earlier);

// A failure of the model's API, by its HTTP status (0 if not known) and its words.
Failure api_failure(int64_t status, const std::string& message);

// For a run that exits with 0 and no closing event.
Failure unfinished();

}  // namespace hame
