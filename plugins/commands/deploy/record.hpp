// .kapso/deployments/N: deployment.json, the adapted copy, and a copy of the target.
#pragma once

#include <hame/journal/launch.hpp>
#include <hame/journal/layout.hpp>

namespace hame::deploy {

namespace state {
inline constexpr const char* adapting = "adapting";
inline constexpr const char* starting = "starting";
inline constexpr const char* running = "running";
inline constexpr const char* stopped = "stopped";
inline constexpr const char* failed = "failed";
}  // namespace state

struct Record {
  int schema_version = 1;
  int number = 0;
  std::string name;  // no other deployment has it
  std::string state;
  std::string failure;
  std::string target;
  std::map<std::string, std::string> options;
  std::vector<std::string> variables;  // only their names
  std::string branch;
  std::string commit;
  std::optional<HarnessIdentity> harness;
  std::optional<HarnessIdentity> build_harness;  // only if it differs
  std::string harness_root;
  bool confined = true;
  int port = 0;
  std::string url;    // "" if the target takes calls itself
  std::string call;   // the proof, as JSON
  std::string reply;  // the start of it
  std::string proven_at;
};

struct Deployment {
  fs::path folder;
  Record record;

  fs::path app() const { return folder / "app"; }
  fs::path skill() const { return folder / "target"; }
  fs::path state_folder() const { return folder / "state"; }

  // Whoever changes it holds the folder's lock.
  bool is_busy() const { return File(folder).is_locked_by_another(); }
  void save() const;
  void set_state(const char* state, const std::string& failure = "");
};

fs::path deployments_folder(const campaign::Layout& layout);

// Oldest first.
std::vector<Deployment> read_deployments(const campaign::Layout& layout);

// With `state` for the recorded one.
std::string status_json(const Deployment& deployment, const std::string& state);

}  // namespace hame::deploy
