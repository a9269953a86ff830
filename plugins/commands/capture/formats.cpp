#include "formats.hpp"

#include <ranges>

#include <fmt/format.h>

#include <hame/base/file.hpp>
#include <hame/base/text.hpp>

namespace hame::capture {

Formats::Formats(const Services& services, const std::string& only) : is_chosen_(!only.empty()) {
  const hame_services& core = *services.table();
  for (const char* kind : {"importer", "host"}) {
    for (const PluginInfo& plugin : services.list(kind)) {
      std::string has_none;
      if (const void* found = core.find(core.self, kind, plugin.name.c_str(),
                                        HAME_IMPORTER_INTERFACE, abi::sink_into(has_none))) {
        importers_.emplace(plugin.name, static_cast<const hame_importer*>(found));
      }
    }
  }
  if (is_chosen_ && !importers_.contains(only)) {
    throw UsageError(fmt::format("there is no format `{}`; there are: {}", only, names()));
  }
  std::erase_if(importers_,
                [&](const auto& importer) { return is_chosen_ && importer.first != only; });
}

const hame_importer* Formats::recognise(const std::string& path) const {
  std::vector<std::string> willing;
  // What tells formats apart may come late: after a long prompt, or many talks with no tool.
  for (const size_t size : {size_t{16} << 10, size_t{256} << 10, size_t{16} << 20}) {
    const std::string head = read_file(path, size);
    willing.clear();
    for (const auto& [name, importer] : importers_) {
      if (importer->recognises(abi::borrow(head)) != 0) {
        willing.push_back(name);
      }
    }
    if (willing.size() == 1 || head.size() < size ||
        trim(without_bom(head)).find_first_of("{[S") != 0) {
      break;
    }
  }
  if (willing.size() > 1) {
    throw Error(
        fmt::format("{} could be {}; say which with --format", path, fmt::join(willing, " or ")));
  }
  return willing.empty() ? nullptr : importers_.at(willing.front());
}

const hame_importer& Formats::for_file(const std::string& path) const {
  if (fs::is_regular_file(path) && read_file(path, 2) == "\x1F\x8B") {
    throw Error(fmt::format("{} is compressed; unpack it with gunzip", path));
  }
  // A pipe can be read only once. The generic importer can at least say which line is wrong.
  const hame_importer* found =
      !is_chosen_ && fs::is_regular_file(path) ? recognise(path) : nullptr;
  if (!found && !is_chosen_ && !importers_.contains("jsonl")) {
    throw Error(
        fmt::format("{} is in none of the formats {}; take importer-jsonl out of the config's "
                    "plugins.disabled",
                    path, names()));
  }
  return found ? *found : *(is_chosen_ ? importers_.begin()->second : importers_.at("jsonl"));
}

std::string Formats::names() const {
  return fmt::to_string(fmt::join(importers_ | std::views::keys, ", "));
}

}  // namespace hame::capture
