// What the fuzzers share. Each defines `fuzz`, which may throw hame::Error and nothing else.
#pragma once

#include <hame/services.hpp>

namespace hame::fuzzing {

void fuzz(std::string_view input);

// Ends the run as a finding.
void require(bool holds, std::string_view what);

// The path of a file in memory, which has these bytes until the next call.
std::string as_file(std::string_view bytes);

// The stock plugins are loaded before the first input, so that their coverage counts.
Services services();

}  // namespace hame::fuzzing
