// Runs `hame` again, as this one was set up.
#pragma once

#include <string>
#include <vector>

namespace hame {

// This process's --config, --plugin and --plugin-dir, with absolute paths.
std::vector<std::string> global_flags();

// Runs a verb with --json in a process of its own, and returns what it printed: its document, or
// its failed report. Throws with any other failure. `subject` may start with a dash. Any thread.
std::string ask_own_verb(std::vector<std::string> words, const std::string& subject);

}  // namespace hame
