#include "loader/registry.hpp"

#include <algorithm>
#include <cstring>
#include <fstream>
#include <set>

#include <boost/dll/shared_library.hpp>
#include <fmt/format.h>
#include <link.h>

#include "loader/boundary.hpp"

namespace hame::core {
namespace fs = std::filesystem;
namespace {

// The system's loader would map it, and die of SIGBUS. A linker puts the section headers last.
bool is_cut_short(const fs::path& library) {
  ElfW(Ehdr) header{};
  return std::ifstream(library).read(reinterpret_cast<char*>(&header), sizeof header) &&
         std::memcmp(header.e_ident, ELFMAG, SELFMAG) == 0 &&
         header.e_shoff + size_t{header.e_shnum} * header.e_shentsize > fs::file_size(library);
}

LoadedPlugin open_library(const fs::path& file) {
  const fs::path path = fs::absolute(file).lexically_normal();
  if (is_cut_short(path)) {
    throw Failure(
        fmt::format("the plugin {} is cut short; copy or build it again", path.string()));
  }
  boost::dll::shared_library library;
  try {
    // Never unloaded: its strings and functions are used until the process ends.
    library.load(path, static_cast<boost::dll::load_mode::type>(RTLD_LAZY | RTLD_NODELETE));
  } catch (const std::exception& error) {
    throw Failure(fmt::format("cannot load the plugin {}: {}", path.string(), error.what()));
  }
  if (!library.has(HAME_PLUGIN_SYMBOL)) {
    throw Failure(fmt::format("{} is not a Hame plugin: it does not export {}", path.string(),
                              HAME_PLUGIN_SYMBOL));
  }
  const auto& entry = library.get<const hame_plugin>(HAME_PLUGIN_SYMBOL);
  if (entry.abi_version != HAME_ABI_VERSION) {
    throw Failure(
        fmt::format("{} was built for plugin ABI {}, and this hame has ABI {}; rebuild it",
                    path.string(), entry.abi_version, HAME_ABI_VERSION));
  }
  if (!entry.kind || !entry.name || !entry.version || !entry.summary || !entry.find_interface) {
    throw Failure(fmt::format("{} leaves a field of {} NULL; set them all", path.string(),
                              HAME_PLUGIN_SYMBOL));
  }
  return {&entry, path};
}

// Without what people vary as they type a plugin's id.
std::string loosely(std::string_view id) {
  std::string letters;
  for (const unsigned char c : id.ends_with(".so") ? id.substr(0, id.size() - 3) : id) {
    if (std::isalnum(c)) {
      letters += static_cast<char>(std::tolower(c));
    }
  }
  return letters;
}

}  // namespace

Registry::Registry(const std::vector<fs::path>& files, std::vector<fs::path> folders,
                   std::vector<std::string> disabled)
    : folders_(std::move(folders)) {
  for (const fs::path& file : files) {
    const LoadedPlugin plugin = open_library(file);
    const std::string prefix = std::string(plugin.entry->kind) + "-";
    const std::string stem = file.stem();
    loaded_.emplace(stem.starts_with(prefix) ? stem : prefix + plugin.entry->name, plugin);
  }
  const auto installed = disabled.empty() ? std::vector<std::string>() : ids("");
  disabled_ = std::move(disabled);
  for (const std::string& id : installed) {
    const std::string name = id.substr(id.find('-') + 1);  // no kind has a dash in it
    for (const std::string& typed : disabled_) {
      const std::string meant = loosely(typed);
      if ((meant == loosely(id) || meant == loosely(name)) &&
          !std::ranges::contains(installed, typed)) {
        throw Failure(fmt::format("the config's plugins.disabled has {}; write {}", typed, id));
      }
    }
  }
}

std::optional<fs::path> Registry::locate(const std::string& id) const {
  if (id.contains('/') || std::ranges::contains(disabled_, id)) {
    return std::nullopt;
  }
  for (const fs::path& folder : folders_) {
    std::error_code unreadable;
    if (fs::path path = folder / (id + ".so"); fs::exists(path, unreadable)) {
      return path;
    }
  }
  return std::nullopt;
}

bool Registry::has(const std::string& id) const {
  return loaded_.contains(id) || locate(id);
}

std::vector<std::string> Registry::ids(const std::string& kind) const {
  std::set<std::string> found;
  for (const auto& [id, plugin] : loaded_) {
    found.insert(id);
  }
  for (const fs::path& folder : folders_) {
    std::error_code absent;
    for (const auto& file : fs::directory_iterator(folder, absent)) {
      if (file.path().extension() == ".so") {
        found.insert(file.path().stem());
      }
    }
  }
  std::erase_if(found, [&](const auto& id) {
    return !id.starts_with(kind.empty() ? "" : kind + "-") ||
           (std::ranges::contains(disabled_, id) && !loaded_.contains(id));
  });
  return {found.begin(), found.end()};
}

const LoadedPlugin& Registry::load(const std::string& id) {
  if (const auto known = loaded_.find(id); known != loaded_.end()) {
    return known->second;
  }
  const auto path = locate(id);
  if (std::ranges::contains(disabled_, id)) {
    throw Failure(fmt::format("the config's plugins.disabled lists {}; take it out there", id));
  }
  if (!path) {
    throw Failure(fmt::format(
        "there is no plugin {}.so; `hame plugin list` shows those found, and --plugin adds one",
        id));
  }
  return loaded_.emplace(id, open_library(*path)).first->second;
}

const void* Registry::find_interface(const std::string& kind, const std::string& name,
                                     const std::string& interface_id) {
  const LoadedPlugin& plugin = load(kind + "-" + name);
  const void* found = plugin.entry->find_interface(interface_id.c_str());
  if (!found) {
    throw Failure(fmt::format("{} does not implement {}; rebuild it against this hame's SDK",
                              plugin.path.string(), interface_id));
  }
  return found;
}

}  // namespace hame::core
