#include <cmath>

#include <fmt/format.h>

#include <hame/base/text.hpp>
#include <hame/harness/parts.hpp>
#include <hame/session/hook_table.hpp>
#include <hame/session/staging.hpp>

namespace hame {
namespace {

constexpr const char* table_name = "hooks.json";

// A copy, because some hosts neither list nor read what is behind a link.
void copy_folder(const fs::path& from, const fs::path& to) {
  fs::create_directories(to);
  for (const auto& entry : fs::directory_iterator(from)) {
    const fs::path target = to / entry.path().filename();
    if (is_litter(entry.path().filename()) || fs::exists(target)) {
      continue;
    }
    if (!entry.is_directory()) {
      fs::copy_file(entry, target);
    } else if (entry.is_symlink()) {
      fs::create_symlink(fs::canonical(entry), target);  // it may lead back to its own parent
    } else {
      copy_folder(entry, target);
    }
  }
}

std::map<std::string, int> hook_seconds(const Agent& agent, const SessionSpec& spec) {
  constexpr int own_seconds = 10;  // Hame ends a hook that is late; the host must not be first
  std::map<std::string, int> seconds{{"SessionStart", own_seconds}};
  for (const Hook& hook : hooks_of(spec)) {
    if (contains(agent.host.facts.hook_events, hook.event)) {
      seconds.try_emplace(hook.event, own_seconds).first->second +=
          static_cast<int>(std::ceil(hook.seconds));
    }
  }
  return seconds;
}

void add_parts(const Harness& harness, const Module& module, HostRequest& request) {
  for (const std::string& name : module.delegates) {
    request.delegates.push_back(harness.delegates.at(name));
  }
  for (const std::string& name : module.servers) {
    request.servers.push_back(harness.servers.at(name));
  }
}

// The facts cannot say that a host takes only some servers or delegates. Its `stage` can.
std::string refusal_of_parts(const KnownHost& host, const Harness& harness, const Module& module) {
  HostRequest request{.program = host.program, .options = host.options};
  add_parts(harness, module, request);
  std::string refusal;
  if (!request.delegates.empty() || !request.servers.empty()) {
    abi::guarded(abi::sink_into(refusal), [&] { host.adapter.stage(request); });
  }
  return refusal;
}

}  // namespace

std::vector<Hook> hooks_of(const SessionSpec& spec) {
  std::vector<Hook> hooks;
  for (const std::string& name : spec.harness.modules.at(spec.module).hooks) {
    std::ranges::copy(spec.harness.hooks.at(name), std::back_inserter(hooks));
  }
  return hooks;
}

std::vector<std::string> unfired_events(const Agent& agent, const SessionSpec& spec) {
  std::vector<std::string> events;
  for (const Hook& hook : hooks_of(spec)) {
    if (!contains(agent.host.facts.hook_events, hook.event) &&
        !contains(driven_events, hook.event) && !contains(events, hook.event)) {
      events.push_back(hook.event);
    }
  }
  return events;
}

void expect_supported(const Agent& agent, const Harness& harness, const std::string& module) {
  const HostFacts& facts = agent.host.facts;
  const Module& parts = harness.modules.at(module);
  std::vector<std::string> lacking;
  for (const auto& [noun, names, is_supported] :
       {std::tuple{"skill", &parts.skills, !facts.skills_folder.empty()},
        {"delegate", &parts.delegates, !facts.reach.delegate.empty()},
        {"server", &parts.servers, !facts.reach.server.empty()}}) {
    for (const std::string& name : is_supported ? std::vector<std::string>() : *names) {
      lacking.push_back(fmt::format("the {} `{}`", noun, name));
    }
  }
  // A guard that never runs would look like one that never objects. The user's own program, which
  // `command` runs, has no tool calls to guard.
  for (const Hook& hook : hooks_of({"", module, harness})) {
    if (hook.event == "PreToolUse" && !contains(facts.hook_events, hook.event) &&
        !facts.program.empty()) {
      lacking.push_back(fmt::format("the PreToolUse hook `{}`", hook.name));
    }
  }
  if (std::string refusal = lacking.empty() ? refusal_of_parts(agent.host, harness, parts) : "";
      !refusal.empty()) {
    lacking.push_back(std::move(refusal));
  }
  if (!lacking.empty()) {
    throw Error(
        fmt::format("the host {} does not support what {} has for {}: {}; choose another --host, "
                    "or take that out of the module",
                    agent.host.name, harness.identity.name, module, fmt::join(lacking, ", ")));
  }
}

std::vector<std::string> hook_command(const SessionSpec& spec) {
  return {own_program(), "harness", "hook", spec.folder / table_name};
}

void stage_session(const Agent& agent, const SessionSpec& spec, const std::string& id,
                   const UntrustedFolder& home) {
  if (const std::string& folder = agent.host.facts.skills_folder; !folder.empty()) {
    const fs::path skills = home.clear(folder);
    for (const std::string& name : spec.harness.modules.at(spec.module).skills) {
      write_file(skills / name / "SKILL.md", spec.harness.skills.at(name).text);
      copy_folder(spec.harness.root / "skills" / name, skills / name);
    }
  }
  HookTable{id,
            spec.directory,
            spec.harness.root,
            home.clear(hook_log_name),
            agent.host.facts.hook_events,
            hooks_of(spec)}
      .write(spec.folder / table_name);
}

HostPlan stage_run(const Agent& agent, const SessionSpec& spec, const SessionRecord& record,
                   const Surroundings& around, const UntrustedFolder& home) {
  const KnownHost& host = agent.host;
  HostRequest request{.program = host.program,
                      .options = host.options,
                      .model = agent.model,
                      .home = home.root(),
                      .directory = spec.directory,
                      .other_folders = around.other_folders,
                      .id = record.id,
                      .resume = record.host_session(),
                      .hook_seconds = hook_seconds(agent, spec)};
  std::vector<std::string> words = hook_command(spec);
  words.insert(words.end(), {host.name, "--plugin", host.plugin});
  for (const std::string& word : words) {
    request.hook_command += (request.hook_command.empty() ? "" : " ") + shell_quoted(word);
  }
  for (const Hook& hook : hooks_of(spec)) {
    for (const std::string_view name :
         split(hook.event == "PreToolUse" ? hook.matcher : std::string_view(), "|, ")) {
      request.guarded_tools.emplace_back(name);
    }
  }
  add_parts(spec.harness, spec.harness.modules.at(spec.module), request);
  std::ranges::copy(spec.servers, std::back_inserter(request.servers));
  HostPlan plan = host.adapter.stage(request);
  if (plan.command.empty()) {
    throw Error("the host plugin " + host.plugin.string() + " gave no command to run");
  }
  for (const StagedFile& file : plan.files) {
    home.write(file.path, file.text, file.executable ? 0700 : 0600);
  }
  return plan;
}

}  // namespace hame
