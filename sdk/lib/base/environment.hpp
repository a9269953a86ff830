// What surrounds this process: its variables, the user's home, and the programs on PATH.
#pragma once

#include <map>
#include <optional>
#include <vector>

#include <hame/base/file.hpp>

namespace hame {

using Variables = std::map<std::string, std::string>;

// "" if it is not set.
std::string variable(const std::string& name);
Variables current_variables();

// NAME=VALUE for each, as exec takes them.
std::vector<std::string> assignments(const Variables& variables);

fs::path user_home();

// The folder that the variable names, or else `under_home` in the user's home.
fs::path folder_from(const std::string& name, const fs::path& under_home);

// As a shell would read it: `~/x` is in the user's home, and `x` in the working directory.
fs::path typed_path(std::string_view text);

// The absolute path of what a shell would run for `name`.
std::optional<fs::path> find_program(const std::string& name);

// The running `hame`, and the folder that has its bin/, lib/ and share/.
fs::path own_program();
fs::path install_prefix();

}  // namespace hame
