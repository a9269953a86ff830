#include "app/config.hpp"

#include <fstream>

#include <fmt/format.h>
#include <nlohmann/json.hpp>
#include <yaml-cpp/depthguard.h>
#include <yaml-cpp/yaml.h>

#include "loader/boundary.hpp"

namespace hame::core {
namespace fs = std::filesystem;
using nlohmann::json;
namespace {

fs::path xdg_folder(const char* variable, const char* under_home) {
  if (const fs::path chosen = environment(variable); chosen.is_absolute()) {
    return chosen / "hame";
  }
  // With no HOME this is under the root, and so never in the working directory.
  return fs::path("/") / environment("HOME") / under_home / "hame";
}

constexpr size_t largest_config = size_t{1} << 20;

json to_json(const YAML::Node& node, int depth, size_t& room) {
  constexpr size_t node_size = 32;
  const size_t size = node_size + (node.IsScalar() ? node.Scalar().size() : 0);
  if (size > room) {
    throw YAML::Exception(node.Mark(), "its aliases make over a million values, or 32 MiB");
  }
  room -= size;
  constexpr int most_depth = 64;  // an alias can make a node contain itself
  if (depth > most_depth) {
    throw YAML::Exception(node.Mark(), "nested more than 64 deep");
  }
  json value;
  if (node.IsMap()) {
    value = json::object();
    for (const auto& member : node) {
      to_json(member.first, depth + 1, room);
      const auto key = member.first.as<std::string>();
      if (key == "<<") {
        throw YAML::Exception(member.first.Mark(), "`<<` is not read; write the keys out");
      }
      if (key.contains(':') && member.second.IsNull()) {
        throw YAML::Exception(member.first.Mark(), "put a space after the colon in " + key);
      }
      if (value.contains(key)) {
        throw YAML::Exception(member.first.Mark(), "'" + key + "' is set twice; keep one");
      }
      value[key] = to_json(member.second, depth + 1, room);
    }
    // An empty key sets nothing. Merged as null, it would erase what an earlier file set.
    std::erase_if(value.get_ref<json::object_t&>(),
                  [](auto& each) { return each.second.is_null(); });
  } else if (node.IsSequence()) {
    value = json::array();
    for (const auto& item : node) {
      value.push_back(to_json(item, depth + 1, room));
    }
  } else if (node.IsScalar()) {
    const bool quoted = node.Tag() == "!";
    value = json::parse(node.Scalar(), nullptr, false);
    if (quoted || !(value.is_number() || value.is_boolean())) {
      value = node.Scalar();
    }
  }
  return value;
}

std::string text_of(const fs::path& path) {
  std::ifstream file(path);
  std::string text;
  std::array<char, 4096> chunk;
  while (text.size() <= largest_config && file.read(chunk.data(), chunk.size()).gcount() > 0) {
    text.append(chunk.data(), static_cast<size_t>(file.gcount()));
  }
  if (text.size() > largest_config) {
    throw Failure(fmt::format("{} is over 1 MiB, so it is no config", path.string()));
  }
  if (!file.eof()) {
    throw Failure(fmt::format("cannot read the config {}", path.string()));
  }
  // YAML allows a lone CR as a line's end, and yaml-cpp does not know it.
  if (!text.contains('\n')) {
    std::ranges::replace(text, '\r', '\n');
  }
  return text;
}

// What a slip of the pen would have left out in silence is refused.
YAML::Node sole_document(const std::string& text) {
  std::vector<YAML::Node> documents;
  std::ranges::remove_copy_if(YAML::LoadAll(text), std::back_inserter(documents),
                              &YAML::Node::IsNull);
  if (documents.size() > 1) {
    throw YAML::Exception(documents[1].Mark(), "a config is one document; remove the `---` above");
  }
  const YAML::Node root = documents.empty() ? YAML::Node() : documents.front();
  std::string empty_section;
  for (const auto& member : root.IsMap() ? root : YAML::Node()) {
    if (!empty_section.empty() && (member.second.IsScalar() || member.second.IsSequence())) {
      throw YAML::Exception(member.first.Mark(), "indent this, to put it in " + empty_section);
    }
    empty_section = member.second.IsNull() ? member.first.Scalar() : "";
  }
  return root;
}

void merge_file(json& config, const fs::path& path) {
  try {
    size_t room = 32 * largest_config;
    const json file = to_json(sole_document(text_of(path)), 0, room);
    if (file.is_object()) {
      config.merge_patch(file);
    } else if (!file.is_null()) {
      throw Failure(fmt::format("{}:1: a config is a mapping; write `key: value`", path.string()));
    }
  } catch (const YAML::DeepRecursion& error) {
    throw Failure(
        fmt::format("{}:{}: nested more than 64 deep", path.string(), error.mark.line + 1));
  } catch (const YAML::Exception& error) {
    throw Failure(fmt::format("{}:{}: {}", path.string(), error.mark.line + 1, error.msg));
  }
}

// Never relative to the working directory, where agents write.
fs::path plugin_path(const std::string& text) {
  if (!text.starts_with('/') && !text.starts_with("~/")) {
    throw Failure(fmt::format("the config's plugins has `{}`; start the path with / or ~/", text));
  }
  return text.starts_with('/') ? text : environment("HOME") + text.substr(1);
}

PluginChoices plugin_choices(const json& section) {
  PluginChoices choices;
  for (const auto& [key, given] : section.items()) {
    for (const json& item : given) {
      if (!item.is_string() || (key != "files" && key != "folders" && key != "disabled")) {
        throw Failure("the config's plugins can have the lists `files`, `folders` and `disabled`");
      }
      if (key == "disabled") {
        choices.disabled.push_back(item);
      } else {
        (key == "files" ? choices.files : choices.folders).push_back(plugin_path(item));
      }
    }
  }
  return choices;
}

}  // namespace

std::string environment(const char* name) {
  const char* value = std::getenv(name);
  return value ? value : "";
}

fs::path home_folder() {
  const std::string chosen = environment("HAME_HOME");
  return chosen.empty() ? xdg_folder("XDG_DATA_HOME", ".local/share") : fs::absolute(chosen);
}

Config read_config(const std::vector<fs::path>& extra_files) {
  json config = json::object();
  if (const fs::path own = xdg_folder("XDG_CONFIG_HOME", ".config") / "config.yaml";
      fs::exists(own)) {
    merge_file(config, own);
  }
  for (const fs::path& file : extra_files) {
    merge_file(config, file);
  }
  return {config.dump(-1, ' ', false, json::error_handler_t::replace),
          plugin_choices(config.value("plugins", json::object()))};
}

}  // namespace hame::core
