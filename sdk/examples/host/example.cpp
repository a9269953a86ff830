// An adapter for an imagined agent CLI, `acme`. It takes the prompt on stdin, and prints JSON
// lines that end with {"type": "done", "session": ID, "text": ANSWER, "tokens": {"in": N, "out":
// N}}. An adapter only describes: Hame writes the files, confines the command and runs it.
#include <hame/host.hpp>
#include <hame/host/staging.hpp>
#include <hame/host/stream.hpp>

namespace {

// HostAdapter has the hook functions for a CLI whose hooks are shaped like Claude Code's.
struct Acme : hame::HostAdapter {
  // Claim only what the CLI does. A harness that needs more is then refused, by name.
  static hame::HostFacts describe() {
    return {.program = "acme",
            .install = "npm install -g acme",
            .settings = {hame::user_home() / ".acme"},
            .keys = {"ACME_API_KEY"},
            .hook_events = {"SessionStart", "PreToolUse", "PostToolUse", "Stop"},
            .resumes = true,
            .skills_folder = ".acme/skills",
            .reach = {.skill = "read {home}/.acme/skills/{name}/SKILL.md",
                      .server = "the tools of `{name}`"},
            .meters = {"tokens"}};
  }

  // Files go into a home of the session's own, so the user's settings stay as they are.
  static hame::HostPlan stage(const hame::HostRequest& request) {
    hame::HostPlan plan{.command = {request.program, "--json"}};
    plan.files.push_back({".acme/hooks.json", hame::indented(hame::hook_settings(request))});
    plan.files.push_back({".acme/mcp.json", hame::mcp_json(request.servers)});
    hame::add_option(plan, "--model", request.model);
    hame::add_option(plan, "--resume", request.resume);
    return plan;
  }

  static hame::HostOutcome read_run(const hame::HostRun& run) {
    hame::HostOutcome outcome{.failure = hame::unfinished()};
    hame::for_each_record(run.output, [&](hame::Value line) {
      if (line["type"].text() == "done") {
        outcome = {
            line["text"].str(),
            line["session"].str(),
            {hame::whole_number(line["tokens"]["in"]), hame::whole_number(line["tokens"]["out"])}};
      } else if (line["type"].text() == "error") {
        const bool is_login = line["status"].number() == 401;
        outcome.failure = {is_login ? hame::Cause::login : hame::Cause::api, line["text"].str()};
      }
    });
    return outcome;
  }
};

}  // namespace

HAME_HOST(Acme, "example", "The acme agent CLI");
