#include "app/runtime.hpp"

#include <sstream>

#include <fmt/format.h>

#include <hame/abi/command.h>

#include "app/config.hpp"
#include "loader/boundary.hpp"
#include "pipeline/pipeline.hpp"

namespace hame::core {
namespace fs = std::filesystem;
namespace {

std::vector<fs::path> search_path(const GlobalOptions& options, const PluginChoices& chosen,
                                  const fs::path& home) {
  std::vector<fs::path> folders = options.plugin_folders;
  for (const fs::path& folder : folders) {
    if (!fs::is_directory(folder)) {
      throw Failure(fmt::format("--plugin-dir {} is not a folder", folder.string()), HAME_USAGE);
    }
  }
  std::istringstream listed(environment("HAME_PLUGIN_PATH"));
  for (std::string folder; std::getline(listed, folder, ':');) {
    // An empty entry would mean the working directory, where agents write.
    if (!folder.empty()) {
      folders.emplace_back(folder);
    }
  }
  folders.insert(folders.end(), chosen.folders.begin(), chosen.folders.end());
  folders.push_back(home / "plugins");
  const fs::path prefix = fs::read_symlink("/proc/self/exe").parent_path().parent_path();
  folders.push_back(prefix / HAME_PLUGIN_SUBDIR);
  return folders;
}

std::vector<fs::path> plugin_files(const GlobalOptions& options, const PluginChoices& chosen) {
  std::vector<fs::path> files = options.plugins;
  files.insert(files.end(), chosen.files.begin(), chosen.files.end());
  return files;
}

Runtime& runtime_at(void* self) {
  return *static_cast<Runtime*>(self);
}

}  // namespace

Runtime::Runtime(const GlobalOptions& options, Console& console)
    : console_(console),
      home_(home_folder()),
      config_(read_config(options.configs)),
      registry_(plugin_files(options, config_.plugins),
                search_path(options, config_.plugins, home_), config_.plugins.disabled),
      services_(make_services()) {}

int Runtime::run_verb(std::span<const char* const> words, hame_sink error) {
  constexpr size_t most_words = 3;
  for (size_t count = std::min(words.size(), most_words); count > 0; --count) {
    const std::string name = fmt::format("{}", fmt::join(words.first(count), "-"));
    if (registry_.has("command-" + name)) {
      const auto* command = static_cast<const hame_command*>(
          registry_.find_interface("command", name, HAME_COMMAND_INTERFACE));
      return command->run(&services_, static_cast<int>(words.size()), words.data(), error);
    }
  }
  throw Failure(fmt::format("there is no verb '{}'; `hame --help` lists them",
                            words.empty() ? "" : words.front()),
                HAME_USAGE);
}

void Runtime::list(const std::string& kind, hame_plugin_visitor visitor) {
  for (const std::string& id : registry_.ids(kind)) {
    try {
      const LoadedPlugin& plugin = registry_.load(id);
      // A plugin answers to the name that it is installed under.
      const std::string name = id.substr(id.find('-') + 1);
      hame_plugin installed = *plugin.entry;
      installed.name = name.c_str();
      visitor.visit(visitor.self, &installed, plugin.path.c_str());
    } catch (const Failure& failure) {
      console_.log(fmt::format("warning: {}", failure.what()));
    }
  }
}

hame_services Runtime::make_services() {
  return {
      .self = this,
      .config = borrow(config_.json),
      .home = home_.c_str(),
      .find =
          [](void* self, const char* kind, const char* name, const char* interface_id,
             hame_sink error) {
            const void* found = nullptr;
            guarded(error, [&] {
              found = runtime_at(self).registry_.find_interface(kind, name, interface_id);
              return HAME_OK;
            });
            return found;
          },
      .list = [](void* self, const char* kind,
                 hame_plugin_visitor visitor) { runtime_at(self).list(kind, visitor); },
      .run_pipeline =
          [](void* self, const hame_pipeline* pipeline, hame_sink error) {
            return guarded(error, [&] {
              run_pipeline(*pipeline, runtime_at(self).registry_, runtime_at(self).services_);
              return HAME_OK;
            });
          },
      .run_verb =
          [](void* self, int argc, const char* const* argv, hame_sink error) {
            return guarded(error, [&] {
              return runtime_at(self).run_verb({argv, static_cast<size_t>(argc)}, error);
            });
          },
      .log = [](void* self, hame_text line) { runtime_at(self).console_.log(view(line)); },
      .progress =
          [](void* self, hame_text label, uint64_t done, uint64_t total) {
            runtime_at(self).console_.progress(view(label), done, total);
          },
      .cancelled = [](void*) { return Console::cancelled() ? 1 : 0; },
  };
}

}  // namespace hame::core
