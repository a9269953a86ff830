#include <cstring>

#include <fmt/format.h>
#include <unistd.h>

#include <hame/base/digest.hpp>
#include <hame/base/text.hpp>
#include <hame/followup/recorded.hpp>
#include <hame/process/own_verb.hpp>
#include <hame/session/secrets.hpp>

namespace hame::campaign {

std::map<std::string, std::string> plugin_paths(const Services& services) {
  std::map<std::string, std::string> paths;
  for (const char* kind : {"stage", "host", "runner"}) {
    for (const PluginInfo& plugin : services.list(kind)) {
      paths[plugin.kind + "-" + plugin.name] = plugin.path;
    }
  }
  return paths;
}

void adopt_recorded_setup(const Services& services, const Launch& recorded, Arguments arguments,
                          bool accepts_changes) {
  const std::vector<std::string> flags = global_flags();
  std::vector<std::string> words{own_program()};
  for (const std::string& config : recorded.configs) {
    if (!contains(flags, config) && fs::exists(config)) {
      words.insert(words.end(), {"--config", config});
    }
  }
  words.insert(words.end(), flags.begin(), flags.end());
  auto found = plugin_paths(services);
  for (const auto& [id, pin] : recorded.plugins) {
    if (found[id] == pin.path || contains(flags, pin.path) || !fs::exists(pin.path)) {
      continue;
    }
    const bool is_replaced =
        !found[id].empty() && !is_within(found[id], install_prefix() / "lib/hame/plugins");
    if (sha256_of_file(pin.path) == pin.hash || (accepts_changes && !is_replaced)) {
      words.insert(words.end(), {"--plugin", pin.path});
    } else if (!is_replaced) {
      services.log(fmt::format(
          "warning: {} has changed since the launch, and is not loaded unless --plugin names it",
          pin.path));
    }
  }
  if (words.size() > 1 + flags.size()) {
    words.insert(words.end(), arguments.begin(), arguments.end());
    std::fflush(stdout);
    execv(words.front().c_str(), const_cast<char* const*>(abi::c_strings(words).data()));
    throw Error(fmt::format("cannot run {}: {}", words.front(), std::strerror(errno)));
  }
}

void return_to_launch_directory(const Launch& recorded) {
  if (!fs::exists(".env") && fs::is_directory(recorded.directory)) {
    fs::current_path(recorded.directory);
  }
}

std::vector<fs::path> dotenv_files_of(const Launch& launch) {
  std::vector<fs::path> files;
  for (const std::string& folder :
       {launch.directory, launch.repo, launch.evaluation, launch.data}) {
    std::ranges::copy(
        dotenv_files(folder, folder == launch.directory && folder != launch.repo ? 0 : 2),
        std::back_inserter(files));
  }
  return files;
}

}  // namespace hame::campaign
