#include <csignal>
#include <filesystem>
#include <fstream>
#include <map>
#include <utility>

#include <hame/base/text.hpp>
#include <hame/process/descendants.hpp>

namespace hame {

void kill_descendants(pid_t ancestor) {
  std::map<std::string, std::vector<std::string>> children;
  std::error_code no_proc;
  for (const auto& entry : std::filesystem::directory_iterator("/proc", no_proc)) {
    const std::string name = entry.path().filename();
    if (!is_digit(name.front())) {
      continue;
    }
    // "PID (NAME) STATE PARENT ...", where NAME may hold anything.
    std::string stat;
    std::getline(std::ifstream(entry.path() / "stat"), stat, '\0');
    const auto fields = split(std::string_view(stat).substr(stat.rfind(')') + 1), " ");
    if (fields.size() > 1) {
      children[std::string(fields[1])].push_back(name);
    }
  }
  // Parents first, so that none goes on to its next step when its child dies.
  std::vector<std::string> found = std::move(children[std::to_string(ancestor)]);
  for (size_t at = 0; at < found.size(); ++at) {
    kill(std::stoi(found[at]), SIGKILL);
    found.append_range(std::exchange(children[found[at]], {}));
  }
}

}  // namespace hame
