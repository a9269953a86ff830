// What the core does for a plugin.
#pragma once

#include <hame/abi/services.h>
#include <hame/error.hpp>

namespace hame {

struct PluginInfo {
  std::string kind;
  std::string name;
  std::string version;
  std::string summary;
  std::string path;
};

class Services {
 public:
  explicit Services(const hame_services* table) : table_(table) {}

  const hame_services* table() const { return table_; }
  std::string_view config_json() const { return abi::view(table_->config); }
  std::string home() const { return table_->home; }

  template <class Interface>
  const Interface& find(const char* kind, const std::string& name,
                        const char* interface_id) const {
    std::string error;
    const void* found =
        table_->find(table_->self, kind, name.c_str(), interface_id, abi::sink_into(error));
    if (!found) {
      throw Error(error);
    }
    return *static_cast<const Interface*>(found);
  }

  std::vector<PluginInfo> list(const std::string& kind = "") const {
    std::vector<PluginInfo> plugins;
    const auto visit = [](void* self, const hame_plugin* plugin, const char* path) {
      static_cast<std::vector<PluginInfo>*>(self)->push_back(
          {plugin->kind, plugin->name, plugin->version, plugin->summary, path});
    };
    table_->list(table_->self, kind.c_str(), {&plugins, visit});
    return plugins;
  }

  void run_verb(const std::vector<std::string>& words) const {
    abi::checked([&](hame_sink error) {
      return table_->run_verb(table_->self, static_cast<int>(words.size()),
                              abi::c_strings(words).data(), error);
    });
  }

  void log(std::string_view line) const { table_->log(table_->self, abi::borrow(line)); }

  bool cancelled() const { return table_->cancelled(table_->self) != 0; }

  void stop_if_cancelled() const {
    if (cancelled()) {
      throw Error("cancelled");
    }
  }

  // Also where long work ends if the user has cancelled.
  void progress(std::string_view label, uint64_t done, uint64_t total) const {
    stop_if_cancelled();
    table_->progress(table_->self, abi::borrow(label), done, total);
  }

 private:
  const hame_services* table_;
};

}  // namespace hame
