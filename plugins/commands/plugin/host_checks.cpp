#include <fmt/format.h>

#include <hame/base/text.hpp>
#include <hame/harness/hook.hpp>
#include <hame/host.hpp>

#include "suite.hpp"

namespace hame::plugin {
namespace {

constexpr const char* secret = "value-of-the-secret";

Host host_of(const Subject& subject) {
  const auto& table = subject.table<hame_host>(HAME_HOST_INTERFACE);
  expect(table.describe && table.stage && table.read_run && table.read_hook && table.answer_hook &&
             table.read_events && table.project_hooks,
         "a function of its table is NULL");
  return {subject.services, subject.plugin.name};
}

void expect_in_home(const std::string& path, std::string_view what) {
  expect(path.empty() ||
             (fs::path(path).is_relative() && is_within("/home" / fs::path(path), "/home")),
         fmt::format("{} `{}` must be a relative path in the session's home", what, path));
}

void check_facts(const Subject& subject) {
  const HostFacts facts = host_of(subject).describe();
  for (const std::string& event : facts.hook_events) {
    expect(find_hook_event(event), fmt::format("`{}` is no event of a harness", event));
  }
  for (const std::string& meter : facts.meters) {
    expect(meter == "tokens" || meter == "usd", "`meters` can have tokens and usd");
  }
  expect_in_home(facts.skills_folder, "skills_folder");
  expect_in_home(facts.history, "history");
  for (const LoginFile& login : facts.logins) {
    expect_in_home(login.session, "the login");
  }
  expect(facts.skills_folder.empty() || !facts.reach.skill.empty(),
         "with a skills_folder, reach.skill must say how a skill is used");
}

// With every part that the facts claim.
HostRequest sample_request(const Subject& subject, const HostFacts& facts) {
  HostRequest request{
      .program = "/bin/program",
      .home = fs::absolute("home"),
      .directory = fs::absolute("directory"),
      .id = "0b7f6d3e-52c1-4a8e-9f10-6c2d8e4a7b95",
      .delegates = {{"MARK-delegate", "Reviews.", "Review."}},
      .servers = {{"MARK-server", "/bin/server", {}, {{"TOKEN", "${CHECK_SECRET}"}}}},
      .hook_command = "MARK-hook",
      .hook_seconds = {{"SessionStart", 10}}};
  for (const std::string& option : subject.request.host_options) {
    request.options[option.substr(0, option.find('='))] = option.substr(option.find('=') + 1);
  }
  // One that has no program of its own must be told what to run.
  for (const std::string& key :
       facts.program.empty() ? facts.options : std::vector<std::string>()) {
    request.options.emplace(key, "true");
  }
  return request;
}

void check_plan(const Subject& subject) {
  const Host host = host_of(subject);
  const HostFacts facts = host.describe();
  HostRequest request = sample_request(subject, facts);
  setenv("CHECK_SECRET", secret, 1);
  const HostPlan plan = host.stage(request);
  expect(!plan.command.empty(), "the plan has no command");
  expect(fs::is_empty(".") && !fs::exists(getenv("HOME")),
         "it writes files itself; put them in the plan");
  for (const StagedFile& file : plan.files) {
    expect_in_home(file.path, "the file");
  }
  const std::string all = abi::to_wire(plan);
  expect(!all.contains(secret),
         "the plan has a ${VAR}'s value; leave the reference, or use filled_environment");
  for (const auto& [mark, is_claimed, fact] :
       {std::tuple{"MARK-delegate", !facts.reach.delegate.empty(), "reach.delegate"},
        {"MARK-server", !facts.reach.server.empty(), "reach.server"},
        {"MARK-hook", !facts.hook_events.empty(), "hook_events"}}) {
    expect(
        !is_claimed || all.contains(mark),
        fmt::format("its facts have {}, and its plan leaves that part of the request out", fact));
  }
  request.resume = "MARK-resume";
  expect(!facts.resumes || abi::to_wire(host.stage(request)).contains(request.resume),
         "its facts have `resumes`, and its plan ignores `resume`");
}

void check_runs(const Subject& subject) {
  fs::create_directories("home");
  for (const std::string& output : junk()) {
    write_file("output", output);
    const HostOutcome outcome =
        host_of(subject).read_run({fs::absolute("output"), fs::absolute("home"), 1});
    expect(outcome.usage.tokens() == 0, "it finds tokens in output that has none");
  }
}

void check_hooks(const Subject& subject) {
  const Host host = host_of(subject);
  const ValueTable table;
  for (const char* payload :
       {"{}", R"({"hook_event_name": "Unheard", "tool_name": 7, "tool_input": null})"}) {
    expect(host.read_hook(table, payload).is_array(), "read_hook must give an array");
    host.answer_hook(payload, {true, false, "No."});
    host.read_events(payload);
  }
}

// With an importer of its own, an importer's checks do more.
void check_transcripts(const Subject& subject) {
  const bool has_importer =
      find_interface(subject.services, subject.plugin, HAME_IMPORTER_INTERFACE);
  if (!has_importer &&
      (!host_of(subject).describe().history.empty() || !subject.request.sample.empty())) {
    const auto& generic =
        subject.services.find<hame_importer>("importer", "jsonl", HAME_IMPORTER_INTERFACE);
    expect(
        generic.recognises(abi::borrow(subject.sample())) != 0,
        "the sample is not generic JSONL; give the adapter an importer's `recognises` and `read`");
  }
}

}  // namespace

Checks host_checks() {
  return {{"its facts are sound", check_facts},
          {"its plan has what its facts claim, and no secret", check_plan},
          {"it reads a run that was cut off or printed nonsense", check_runs},
          {"it survives a hook's payload that it does not know", check_hooks},
          {"any transcripts have an importer", check_transcripts}};
}

}  // namespace hame::plugin
