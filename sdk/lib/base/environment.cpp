#include <unistd.h>

#include <hame/base/environment.hpp>
#include <hame/base/text.hpp>

namespace hame {

std::string variable(const std::string& name) {
  const char* value = std::getenv(name.c_str());
  return value ? value : "";
}

Variables current_variables() {
  Variables variables;
  for (char** entry = environ; *entry; ++entry) {
    const std::string_view text = *entry;
    if (const size_t equals = text.find('='); equals != std::string_view::npos) {
      variables.emplace(text.substr(0, equals), text.substr(equals + 1));
    }
  }
  return variables;
}

std::vector<std::string> assignments(const Variables& variables) {
  std::vector<std::string> entries;
  for (const auto& [name, value] : variables) {
    entries.emplace_back(name).append("=").append(value);
  }
  return entries;
}

fs::path user_home() {
  return fs::path("/") / variable("HOME");
}

fs::path folder_from(const std::string& name, const fs::path& under_home) {
  const std::string chosen = variable(name);
  return chosen.empty() ? user_home() / under_home : fs::absolute(chosen);
}

fs::path typed_path(std::string_view text) {
  if (text == "~" || text.starts_with("~/")) {
    return fs::weakly_canonical(user_home() / trim(text.substr(1), "/"));
  }
  return fs::weakly_canonical(fs::current_path() / text);
}

std::optional<fs::path> find_program(const std::string& name) {
  const std::string folders = name.contains('/') ? "." : variable("PATH");
  for (const std::string_view folder : split(folders, ":")) {
    const fs::path path = fs::path(folder) / name;
    if (access(path.c_str(), X_OK) == 0 && fs::is_regular_file(path)) {
      return fs::absolute(path).lexically_normal();
    }
  }
  return std::nullopt;
}

fs::path own_program() {
  return fs::read_symlink("/proc/self/exe");
}

fs::path install_prefix() {
  return own_program().parent_path().parent_path();
}

}  // namespace hame
