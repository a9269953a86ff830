// A plugin of Claude Code (.claude-plugin/plugin.json, which it may lack) or of the Agent Plugins
// standard (plugin.json). Whatever cannot be read is an error that names the file and the line.
#pragma once

#include <hame/document/json.hpp>
#include <hame/harness/harness.hpp>

namespace hame {

class PluginFolder {
 public:
  explicit PluginFolder(const fs::path& root);

  const fs::path& root() const { return root_; }
  const FileDigests& files() const { return files_; }
  bool follows_standard() const { return follows_standard_; }

  std::string field(const char* key, const std::string& otherwise) const;
  std::string text(const fs::path& name) const;

  // The Markdown files in the folder `key`, and in the places that the manifest's `key` adds.
  std::vector<fs::path> markdown(const char* key) const;

  // The objects in these files, and those that the manifest's `key` holds or names. Each may be
  // wrapped in `key`.
  std::vector<Json> settings(const char* key, std::vector<fs::path> usual_files) const;

 private:
  Json json(const fs::path& name) const;
  Json listed(const char* key) const;

  fs::path root_;
  FileDigests files_;
  Json manifest_ = Json::object();
  bool follows_standard_ = false;
};

// As a harness has them. What a harness cannot have is left out, with a note.
Json convert_hooks(const PluginFolder& plugin, std::vector<std::string>& notes);
Json convert_servers(const PluginFolder& plugin, std::vector<std::string>& notes);

}  // namespace hame
