#include "installed_hooks.hpp"

#include <fmt/format.h>

#include <hame/base/text.hpp>
#include <hame/host.hpp>
#include <hame/host/staging.hpp>
#include <hame/process/own_verb.hpp>

namespace hame::capture {
namespace {

struct Record {
  std::string store;
  std::string capture;
  std::string file;
  std::string command;
  std::optional<std::string> before;  // nothing if there was no file
  std::string installed;
  std::vector<std::string> made_folders;  // innermost first
};
HAME_JSON_FIELDS(Record, store, capture, file, command, before, installed, made_folders)

fs::path records_folder(const Services& services) {
  return fs::path(services.home()) / "hooks";
}

fs::path environment_file(fs::path record) {
  return record.replace_extension(".env");
}

// Through a link, and with the permissions that it has.
void rewrite(const fs::path& file, std::string_view text) {
  const bool is_there = fs::exists(file);
  replace_file(fs::weakly_canonical(file), text,
               is_there ? static_cast<mode_t>(fs::status(file).permissions()) : 0666);
}

OrderedJson hooks_in(const fs::path& file) {
  const OrderedJson settings = read_ordered_settings(file);
  const OrderedJson hooks = settings.value("hooks", OrderedJson::object());
  if (!hooks.is_object() || !std::ranges::all_of(hooks, &OrderedJson::is_array)) {
    throw Error(fmt::format("{}: `hooks` must map each event to a list; mend it", file.string()));
  }
  return hooks;
}

std::string with_hooks(const fs::path& file, const OrderedJson& hooks) {
  OrderedJson settings = read_ordered_settings(file);
  settings["hooks"] = hooks;
  if (hooks.empty()) {
    settings.erase("hooks");
  }
  return settings.dump(2) + "\n";
}

// Also those of an installation whose record is gone.
OrderedJson hooks_without(const fs::path& file, const std::string& command) {
  const auto is_ours = [&](const OrderedJson& hook) {
    return hook.is_object() && hook.value("command", OrderedJson()) == command;
  };
  OrderedJson kept = OrderedJson::object();
  const OrderedJson hooks = hooks_in(file);
  for (const auto& [event, groups] : hooks.items()) {
    for (OrderedJson group : groups) {
      const bool has_list = group.contains("hooks") && group["hooks"].is_array();
      if (!has_list ||
          std::erase_if(group["hooks"].get_ref<OrderedJson::array_t&>(), is_ours) == 0 ||
          !group["hooks"].empty()) {
        kept[event].push_back(group);
      }
    }
  }
  return kept;
}

// Byte for byte as it was, unless the user has changed the file since.
void uninstall(const fs::path& record_file, const Record& record) {
  const fs::path file = record.file;
  fs::remove(environment_file(record_file));
  const bool is_as_left =
      fs::exists(file) && (file.extension() != ".json" || read_file(file) == record.installed);
  if (is_as_left && record.before) {
    rewrite(file, *record.before);
  } else if (is_as_left) {
    fs::remove(file);
  } else if (fs::exists(file)) {
    rewrite(file, with_hooks(file, hooks_without(file, record.command)));
  }
  for (const std::string& folder : record.made_folders) {
    std::error_code in_use;
    fs::remove(folder, in_use);
  }
  fs::remove(record_file);
}

}  // namespace

HookInstallation::HookInstallation(const Services& services, const std::string& host,
                                   const fs::path& project)
    : services_(services),
      record_(records_folder(services) /
              (sha256(host + "\n" + project.string()).substr(0, 16) + ".json")) {
  command_ = fmt::format("{} {} --env {}",
                         shell_quoted((own_program().parent_path() / "hame-hook").native()),
                         shell_quoted(host), shell_quoted(environment_file(record_).native()));
  for (const std::string& word : global_flags()) {
    command_ += " " + shell_quoted(word);
  }
  hooks_ = Host(services, host).project_hooks(command_);
  file_ = project / hooks_.path;
  if (file_.extension() == ".json") {
    hooks_in(file_);
  }
}

void HookInstallation::install(Store& store, const std::string& capture) const {
  if (fs::exists(record_)) {
    const Record earlier = Json::parse(read_file(record_));
    uninstall(record_, earlier);
    if (earlier.capture != capture) {
      services_.log(fmt::format("The hooks here no longer record into {}.", earlier.capture));
    }
  }
  Record record{store.root(),
                capture,
                file_,
                command_,
                fs::exists(file_) ? std::optional(read_file(file_)) : std::nullopt,
                hooks_.text};
  if (file_.extension() == ".json") {
    OrderedJson hooks = hooks_without(file_, command_);
    const OrderedJson ours = OrderedJson::parse(hooks_.text).at("hooks");
    for (const auto& [event, groups] : ours.items()) {
      std::ranges::copy(groups, std::back_inserter(hooks[event]));
    }
    record.installed = with_hooks(file_, hooks);
  }
  for (fs::path folder = file_.parent_path(); !fs::exists(folder); folder = folder.parent_path()) {
    record.made_folders.push_back(folder);
  }
  // The host may be started with other variables than this process has.
  std::string environment;
  for (const std::string& entry :
       assignments({{"JDSL_CAPTURE_ID", capture},
                    {"JDSL_CAPTURE_TOKEN", store.issue_token(capture)},
                    {"JDSL_HARNESS_HOME", fs::absolute(store.root()).parent_path()},
                    {"JDSL_INGEST_URL", variable("JDSL_INGEST_URL")},
                    {"HAME_HOME", services_.home()},
                    {"HAME_PLUGIN_PATH", variable("HAME_PLUGIN_PATH")},
                    {"XDG_CONFIG_HOME", folder_from("XDG_CONFIG_HOME", ".config")}})) {
    environment += entry + '\0';
  }
  fs::create_directories(record_.parent_path());
  replace_file(record_, indented(record));
  replace_file(environment_file(record_), environment);
  fs::create_directories(file_.parent_path());
  rewrite(file_, record.installed);
}

std::vector<std::string> uninstall_hooks(const Services& services, const Store& store,
                                         const std::string& capture) {
  std::vector<std::string> files;
  std::error_code none;
  for (const auto& entry : fs::directory_iterator(records_folder(services), none)) {
    if (entry.path().extension() == ".json") {
      if (const Record record = Json::parse(read_file(entry));
          record.capture == capture && record.store == store.root()) {
        uninstall(entry, record);
        files.push_back(record.file);
      }
    }
  }
  return files;
}

}  // namespace hame::capture
