// A harness: a folder of pages, skills, delegates, tool servers and hooks, listed by module.
#pragma once

#include <array>

#include <hame/base/file.hpp>
#include <hame/harness/findings.hpp>
#include <hame/harness/hook.hpp>
#include <hame/host_types.hpp>

namespace hame {

inline constexpr std::array module_names = {
    "setup", "ideation", "implementation", "verification", "feedback", "learning", "deployment"};

struct Skill {
  std::string description;
  std::string text;  // its SKILL.md, as every host can load it
};

struct Module {
  std::string page;
  std::vector<std::string> skills;
  std::vector<std::string> delegates;
  std::vector<std::string> servers;
  std::vector<std::string> hooks;

  bool has_content() const {
    return !(page.empty() && skills.empty() && delegates.empty() && servers.empty() &&
             hooks.empty());
  }
};

struct HarnessIdentity {
  std::string name;
  std::string version;
  std::string hash;
  std::string source;  // a reference that finds it again
};

// Each file's path in the harness, with the SHA-256 of its bytes.
using FileDigests = std::map<std::string, std::string>;

struct Harness {
  fs::path root;
  HarnessIdentity identity;
  FileDigests files;
  std::string description;
  std::string guardrails;
  std::map<std::string, Module> modules;  // all seven

  std::map<std::string, Skill> skills;
  std::map<std::string, Delegate> delegates;
  std::map<std::string, ToolServer> servers;
  std::map<std::string, std::string> server_descriptions;
  std::map<std::string, std::vector<Hook>> hooks;

  fs::path requirements;  // "" if it has none
  std::vector<std::string> commands;
  bool needs_gpu = false;

  Findings findings;  // if any is a failure, the rest is incomplete
};

// With no root, and seven empty modules.
inline Harness no_harness() {
  Harness harness;
  for (const char* module : module_names) {
    harness.modules[module] = {};
  }
  return harness;
}

// Reads all that it can, so that one run finds every fault.
Harness read_harness(const fs::path& root, const std::string& source, size_t page_warning_lines);

}  // namespace hame
