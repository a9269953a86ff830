// What a harness needs, and this machine lacks.
#pragma once

#include <hame/base/environment.hpp>
#include <hame/harness/harness.hpp>

namespace hame {

struct Need {
  std::string what;
  std::string fix;
  std::vector<std::string> modules;
};

// .env and .env.local, but not .env.example.
bool is_dotenv(const fs::path& name);

// None if there is no such file.
Variables read_dotenv(const fs::path& path);

// This process's variables, over those of the file .env in the working directory.
Variables variables_with_dotenv();

// The variables that a session sets for its servers, so that the user need not.
bool is_session_variable(std::string_view name);

std::vector<Need> unmet_needs(const Harness& harness);

}  // namespace hame
