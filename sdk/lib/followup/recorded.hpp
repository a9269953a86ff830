// What a later command on a campaign takes over from its launch.
#pragma once

#include <hame/command.hpp>
#include <hame/journal/launch.hpp>

namespace hame::campaign {

// The plugin that would be loaded for each KIND-NAME of a campaign's kinds.
std::map<std::string, std::string> plugin_paths(const Services& services);

// Only the core loads plugins and configs, so this becomes a `hame` that has the launch's. A
// plugin that has changed is loaded only if that is accepted.
void adopt_recorded_setup(const Services& services, const Launch& recorded, Arguments arguments,
                          bool accepts_changes = false);

// Unless there is a .env here: the launch's is there, and what its host options name.
void return_to_launch_directory(const Launch& recorded);

// The .env files around the launch's inputs.
std::vector<fs::path> dotenv_files_of(const Launch& launch);

}  // namespace hame::campaign
