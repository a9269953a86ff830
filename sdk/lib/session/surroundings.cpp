#include <hame/base/text.hpp>
#include <hame/harness/needs.hpp>
#include <hame/host/references.hpp>
#include <hame/session/secrets.hpp>
#include <hame/session/surroundings.hpp>
#include <hame/trace/secrets.hpp>
#include <hame/value/settings.hpp>

namespace hame {
namespace {

// In the user's home.
constexpr std::array secret_paths = {".ssh",
                                     ".gnupg",
                                     ".aws",
                                     ".azure",
                                     ".kube",
                                     ".docker",
                                     ".kaggle",
                                     ".config/kaggle",
                                     ".config/gcloud",
                                     ".config/gh",
                                     ".netrc",
                                     ".npmrc",
                                     ".pypirc",
                                     ".git-credentials",
                                     ".config/git/credentials",
                                     ".env",
                                     ".mozilla",
                                     ".password-store",
                                     ".config/google-chrome",
                                     ".config/chromium",
                                     ".local/share/keyrings",
                                     ".cache/huggingface/token",
                                     ".cargo/credentials.toml"};

// So that toolchains work with another HOME.
constexpr std::array shared_paths = {".gitconfig", ".local/lib", ".rustup", ".config/pip",
                                     ".condarc"};

// These lead back to the user's home, or to a service that acts as the user.
constexpr std::array dropped_variables = {"XDG_CONFIG_HOME",
                                          "XDG_DATA_HOME",
                                          "XDG_STATE_HOME",
                                          "XDG_CACHE_HOME",
                                          "XDG_RUNTIME_DIR",
                                          "SSH_AUTH_SOCK",
                                          "GPG_AGENT_INFO",
                                          "DBUS_SESSION_BUS_ADDRESS",
                                          "TMUX",
                                          "DISPLAY",
                                          "WAYLAND_DISPLAY",
                                          "JDSL_CAPTURE_TOKEN",
                                          "KAGGLE_API_TOKEN",
                                          "KAGGLE_KEY",
                                          "KAGGLE_CONFIG_DIR",
                                          "OLDPWD"};

// What a session is given beyond the config's variables, even from .env.
std::vector<std::string> variables_for(const Agent& agent, const SessionSpec& spec) {
  std::vector<std::string> wanted;
  for (const std::string& server : spec.harness.modules.at(spec.module).servers) {
    for (const auto& [name, required] : variables_of(spec.harness.servers.at(server))) {
      if (!is_session_variable(name) && name != "PATH") {
        wanted.push_back(name);
      }
    }
  }
  // Only then, since a key would be billed in place of a subscription.
  if (!agent.host.program.empty() && agent.host.credentials().empty()) {
    std::ranges::copy(agent.host.facts.keys, std::back_inserter(wanted));
  }
  return wanted;
}

// `foreign_hosts` are those whose keys and logins it must not have.
struct Visitor {
  std::vector<KnownHost> foreign_hosts;
  std::vector<std::string> own_keys;
  std::vector<std::string> wanted_variables;
};

void set_variables(const Visitor& visitor, const Settings& settings, Surroundings& around) {
  Variables& environment = around.environment;
  for (const char* name : dropped_variables) {
    environment.erase(name);
  }
  for (const KnownHost& other : visitor.foreign_hosts) {
    for (const std::string& key : other.facts.keys) {
      if (!contains(visitor.own_keys, key) && !contains(visitor.own_keys, "*")) {
        environment.erase(key);
      }
    }
  }
  std::vector<std::string> wanted = settings.texts("variables");
  std::ranges::copy(visitor.wanted_variables, std::back_inserter(wanted));
  for (const auto& [name, value] : wanted.empty() ? Variables() : variables_with_dotenv()) {
    if (contains(wanted, name)) {
      environment[name] = value;
    }
  }
  for (const auto& [name, value] : environment) {
    // A plain word, such as `production`, would be masked in what the agent says of its own.
    const bool is_word =
        std::ranges::all_of(value, [](char c) { return is_lower(c) || is_upper(c); });
    if ((contains(wanted, name) && !is_word) || looks_like_credential(name, value)) {
      around.secrets[name] = value;
    }
  }
}

void hide_dotenv_files(const fs::path& folder, int depth, std::vector<SandboxRule>& rules) {
  for (const fs::path& file : dotenv_files(folder, depth)) {
    rules.push_back({Access::hidden, file});
  }
}

void protect(std::vector<SandboxRule>& rules, const fs::path& path) {
  rules.insert(rules.end(), {{Access::locked, path}, {Access::hidden, path}});
}

void add_protections(const Services& services, const Visitor& visitor, const Premises& premises,
                     std::vector<SandboxRule>& rules) {
  protect(rules, services.home());
  protect(rules, user_home() / ".ssh");
  if (const std::string store = variable("JDSL_HARNESS_HOME"); !store.empty()) {
    protect(rules, fs::absolute(store));
  }
  for (const char* name : {"SSH_AUTH_SOCK", "KAGGLE_CONFIG_DIR"}) {
    if (const std::string path = variable(name); !path.empty()) {
      rules.push_back({Access::hidden, fs::absolute(path)});
    }
  }
  for (const char* path : secret_paths) {
    rules.push_back({Access::hidden, user_home() / path});
  }
  hide_dotenv_files(premises.directory, 2, rules);
  hide_dotenv_files(premises.harness.root, 2, rules);
  for (fs::path folder : {fs::current_path(), premises.directory}) {
    for (; folder.has_filename() && folder != "/tmp"; folder = folder.parent_path()) {
      hide_dotenv_files(folder, 0, rules);
    }
  }
  for (const KnownHost& other : visitor.foreign_hosts) {
    for (const std::string& path : other.facts.settings) {
      protect(rules, path);
    }
  }
  rules.push_back({Access::locked, folder_from("XDG_CONFIG_HOME", ".config") / "hame"});
  // What is written to these would run at the user's next git command. In a worktree, `.git` is a
  // file that names the repository.
  const bool is_worktree = fs::is_regular_file(premises.directory / ".git");
  for (const char* name : {".kapso", is_worktree ? ".git" : ".git/hooks", ".git/config"}) {
    if (std::error_code absent; fs::exists(premises.directory / name, absent)) {
      rules.push_back({Access::locked, premises.directory / name});
    }
  }
}

void share(const fs::path& path, const UntrustedFolder& own_home,
           std::vector<SandboxRule>& rules) {
  if (!fs::exists(path)) {
    return;
  }
  rules.push_back({Access::read, path});
  if (const fs::path home = typed_path("~"); path != home && is_within(path, home)) {
    fs::create_symlink(path, own_home.clear(path.lexically_relative(home)));
  }
}

Surroundings surround(const Services& services, const Visitor& visitor, const Premises& premises) {
  const Settings settings(services, "sandbox");
  settings.allow_only({"write", "share", "hide", "variables"});
  const fs::path& home = premises.home.root();
  Surroundings around{.environment = current_variables(), .rules = premises.rules};
  set_variables(visitor, settings, around);
  around.environment["HOME"] = home;
  around.environment["PWD"] = premises.directory;
  around.environment["TMPDIR"] = premises.temporary;
  around.environment["KAPSO_HARNESS_ROOT"] = premises.harness.root;
  for (const auto& [name, value] : premises.variables) {
    around.environment[name] = value;
  }
  // A login shell, which some hosts use, would lose the user's PATH.
  premises.home.write(".profile", "PATH=" + shell_quoted(around.environment["PATH"]) + "\n");

  std::vector<SandboxRule>& rules = around.rules;
  add_protections(services, visitor, premises, rules);
  for (const char* path : shared_paths) {
    share(typed_path("~") / path, premises.home, rules);
  }
  for (const std::string& path : settings.texts("share")) {
    share(typed_path(path), premises.home, rules);
  }
  for (const std::string& path : settings.texts("hide")) {
    rules.push_back({Access::hidden, typed_path(path)});
  }
  around.other_folders = {premises.temporary};
  for (const std::string& path : settings.texts("write")) {
    around.other_folders.push_back(typed_path(path));
  }
  for (const std::string& path : around.other_folders) {
    rules.push_back({Access::write, path});
  }
  rules.insert(rules.end(), {{Access::write, premises.directory}, {Access::write, home}});
  if (!premises.harness.root.empty()) {
    rules.push_back({Access::read, premises.harness.root});
    around.other_folders.push_back(premises.harness.root);
  }
  return around;
}

}  // namespace

Surroundings make_surroundings(const Services& services, const Agent& agent,
                               const SessionSpec& spec, const Quarters& quarters) {
  Surroundings around =
      surround(services, {agent.other_hosts, agent.host.facts.keys, variables_for(agent, spec)},
               {spec.harness, spec.directory, quarters.home(), quarters.temporary(), spec.rules,
                spec.variables});
  for (const auto& [name, value] : Variables{{"HAME_HOME", services.home()},
                                             {"HAME_MODULE", spec.module},
                                             {"HAME_SESSION", spec.folder / "session.json"},
                                             {"HAME_OUTPUT", spec.output},
                                             {"PLUGIN_ROOT", spec.harness.root},
                                             {"PLUGIN_DATA", quarters.home().root() / "data"},
                                             {"CLAUDE_PROJECT_DIR", spec.directory}}) {
    around.environment[name] = value;
  }

  quarters.home().write("data/.keep", "");
  for (const std::string& path : agent.host.facts.settings) {
    around.rules.push_back({Access::locked, path});
  }
  around.rules.insert(around.rules.end(), {{Access::write, spec.output.parent_path()},
                                           {Access::read, spec.folder},
                                           {Access::read, agent.host.plugin}});
  if (!agent.host.program.empty()) {
    around.rules.push_back({Access::read, agent.host.program});
  }
  around.other_folders.insert(around.other_folders.begin(), spec.output.parent_path());
  std::ranges::copy(spec.other_folders, std::back_inserter(around.other_folders));
  return around;
}

Surroundings surroundings_without_host(const Services& services, std::vector<KnownHost> hosts,
                                       const Premises& premises) {
  return surround(services, {std::move(hosts)}, premises);
}

}  // namespace hame
