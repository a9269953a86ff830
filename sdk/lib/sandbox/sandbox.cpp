#include <algorithm>
#include <set>

#include <hame/base/text.hpp>
#include <hame/sandbox/sandbox.hpp>

namespace hame {
namespace {

using Words = std::vector<std::string>;

void add(Words& words, std::initializer_list<std::string> more) {
  words.insert(words.end(), more);
}

bool is_there(const fs::path& path) {
  std::error_code unreadable;
  return fs::exists(path, unreadable);
}

void add_named_temporaries(std::set<fs::path>& found, std::string_view text) {
  constexpr std::string_view prefix = "/tmp/";
  for (size_t at = text.find(prefix); at != std::string_view::npos;
       at = text.find(prefix, at + 1)) {
    // In a list or a command line, the name may end before the next slash.
    for (const char* ends : {"/", "/: \t\n'\";|&<>)"}) {
      const fs::path path = text.substr(at, text.find_first_of(ends, at + prefix.size()) - at);
      if (std::error_code unreadable; path.has_filename() && !fs::is_socket(path, unreadable)) {
        found.insert(path.lexically_normal());
      }
    }
  }
}

// /run has the sockets of services that would act for the session: docker, systemd, keyrings.
void add_system_rules(std::vector<SandboxRule>& rules) {
  rules.push_back({Access::hidden, "/run"});
  for (const char* needed : {"/run/nscd", "/run/systemd/resolve", "/run/current-system",
                             "/run/opengl-driver", "/run/media", "/etc/resolv.conf"}) {
    std::error_code absent;
    if (const fs::path real = fs::canonical(needed, absent); is_within(real, "/run")) {
      rules.push_back({Access::read, real});
    }
  }
}

// The command may run on another machine, whose devices cannot be seen from here.
void add_gpus(Words& words) {
  constexpr int most_gpus = 16;
  Words names{
      "nvidiactl", "nvidia-uvm", "nvidia-uvm-tools", "nvidia-modeset", "nvidia-caps", "dri",
      "kfd",       "dxg"};
  for (int i = 0; i < most_gpus; ++i) {
    names.push_back("nvidia" + std::to_string(i));
  }
  for (const std::string& name : names) {
    add(words, {"--dev-bind-try", "/dev/" + name, "/dev/" + name});
  }
}

// Only what is there can be mounted on.
void make_locked_folders(const std::vector<SandboxRule>& rules) {
  for (const SandboxRule& rule : rules) {
    const auto exposes = [&](const SandboxRule& outer) {
      return outer.access == Access::write && is_within(rule.path, outer.path);
    };
    if (rule.access == Access::locked && !rule.path.has_extension() && !is_there(rule.path) &&
        std::ranges::any_of(rules, exposes)) {
      fs::create_directories(rule.path);
    }
  }
}

class Mounts {
 public:
  explicit Mounts(Words& words) : words_(words) {}

  // Parents must come before what is in them.
  void apply(const SandboxRule& rule) {
    while (!open_.empty() && !is_within(rule.path, open_.back().path)) {
      open_.pop_back();
    }
    const SandboxRule outer = open_.empty() ? SandboxRule{Access::read} : open_.back();
    const bool shows_the_real_one = outer.source.empty() && outer.access != Access::hidden;
    const bool is_exposed = shows_the_real_one && outer.access == Access::write;
    const fs::path& source = rule.source.empty() ? rule.path : rule.source;
    if (!is_there(source) || (rule.access == Access::hidden && !shows_the_real_one) ||
        (rule.access == Access::locked && !is_exposed)) {
      return;
    }
    if (is_exposed) {
      pin_folders(outer.path, rule.path.parent_path());
    }
    if (rule.access == Access::read && rule.source.empty()) {
      add(words_, {"--ro-bind-try", source, rule.path});  // another machine may not have it
    } else if (rule.access != Access::hidden) {
      add(words_, {rule.access == Access::write ? "--bind" : "--ro-bind", source, rule.path});
    } else if (fs::is_directory(source)) {
      add(words_, {"--tmpfs", rule.path});
      emptied_.push_back(rule.path);
    } else {
      add(words_, {"--ro-bind", "/dev/null", rule.path});  // no device can be opened there
    }
    open_.push_back(rule);
  }

  // Last, because what is shown inside an emptied folder needs a place made for it.
  void seal() {
    for (const fs::path& folder : emptied_) {
      add(words_, {"--remount-ro", folder});
    }
  }

 private:
  // A mount cannot be renamed. Its parent could be, and then be made anew without the mount.
  void pin_folders(const fs::path& outer, const fs::path& folder) {
    if (folder != outer && is_within(folder, outer)) {
      pin_folders(outer, folder.parent_path());
      add(words_, {"--bind", folder, folder});
      open_.push_back({Access::write, folder});
    }
  }

  Words& words_;
  std::vector<SandboxRule> open_;  // the rules around the path at hand, outermost first
  std::vector<fs::path> emptied_;
};

}  // namespace

Words confined(const Words& command, const Variables& environment, const fs::path& directory,
               const fs::path& temporary, std::vector<SandboxRule> rules) {
  std::set<fs::path> temporaries;
  for (SandboxRule& rule : rules) {
    std::error_code unreadable;
    if (rule.access >= Access::read) {
      add_named_temporaries(temporaries, rule.path.native());
    }
    rule.path = fs::weakly_canonical(rule.path, unreadable);
  }
  for (const Words& texts : {command, assignments(environment)}) {
    for (const std::string& text : texts) {
      add_named_temporaries(temporaries, text);
    }
  }
  std::erase_if(rules, [](const SandboxRule& rule) { return !rule.path.has_filename(); });
  make_locked_folders(rules);
  for (const fs::path& path : temporaries) {
    const auto hides = [&](const SandboxRule& rule) {
      return rule.access == Access::hidden && is_within(path, rule.path);
    };
    if (path.parent_path() == "/tmp" && path.has_filename() &&
        std::ranges::none_of(rules, hides)) {
      rules.push_back({Access::read, path});
    }
  }
  rules.insert(rules.begin(), {Access::write, "/tmp", temporary});
  add_system_rules(rules);
  std::ranges::stable_sort(
      rules, {}, [](const SandboxRule& rule) { return std::tie(rule.path, rule.access); });

  Words words{find_program("bwrap").value_or("bwrap")};
  add(words, {"--unshare-user-try", "--unshare-pid", "--unshare-ipc", "--die-with-parent",
              "--cap-drop", "ALL", "--ro-bind", "/", "/", "--dev", "/dev", "--proc", "/proc"});
  add_gpus(words);
  Mounts mounts(words);
  for (auto rule = rules.begin(); rule != rules.end(); ++rule) {
    if (rule + 1 == rules.end() || rule[1].path != rule->path) {
      mounts.apply(*rule);
    }
  }
  mounts.seal();
  add(words, {"--chdir", directory, "--"});
  words.insert(words.end(), command.begin(), command.end());
  return words;
}

}  // namespace hame
