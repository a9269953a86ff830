// The verbs of `hame harness` that read and write harnesses. Those that return give an exit code.
#pragma once

#include <hame/harness/store.hpp>

namespace hame {

// `notes` are what the verb did before the check, one a line.
int print_check(const Harness& harness, bool json, const std::vector<std::string>& notes = {});
void print_list(const HarnessStore& store, bool json);

// Both make the folder, and refuse one that is there. The second returns what it left out.
void write_new_harness(const fs::path& folder);
std::vector<std::string> import_plugin(const fs::path& plugin, const fs::path& folder);

// The plugin's name, as a harness may have it.
std::string name_for_plugin(const fs::path& plugin);

}  // namespace hame
