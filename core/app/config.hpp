// Where Hame keeps its state, and the user's configuration.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace hame::core {

// The variable's value, or "" if it is not set.
std::string environment(const char* name);

std::filesystem::path home_folder();

// The user's config file with each of `extra_files` merged over it, as a JSON object.
std::string read_config(const std::vector<std::filesystem::path>& extra_files);

}  // namespace hame::core
