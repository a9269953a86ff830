// Makes any program an agent: the prompt is its stdin, and its stdout is its answer.
#include <hame/base/text.hpp>
#include <hame/host.hpp>
#include <hame/host/staging.hpp>

namespace hame {
namespace {

struct CommandHost : HostAdapter {
  static HostFacts describe() {
    return {.options = {"run"},
            .keys = {"*"},
            .skills_folder = "skills",
            .reach = {"read {home}/skills/{name}/SKILL.md", "follow {home}/agents/{name}.md",
                      "`{name}` in {home}/mcp.json"},
            .history = "trace.jsonl"};
  }

  static HostPlan stage(const HostRequest& request) {
    const auto run = request.options.find("run");
    if (run == request.options.end() || trim(run->second).empty()) {
      throw UsageError("the host `command` needs a command: pass --host-option run='PROGRAM ...'");
    }
    HostPlan plan{.command = {"/bin/sh", "-c", run->second},
                  .environment = {{"HAME_MCP_CONFIG", request.home + "/mcp.json"},
                                  {"HAME_TRACE", request.home + "/trace.jsonl"}}};
    if (!request.model.empty()) {
      plan.environment["HAME_MODEL"] = request.model;
    }
    plan.files.push_back({"mcp.json", mcp_json(request.servers)});
    for (const Delegate& delegate : request.delegates) {
      const Json fields{{"name", delegate.name}, {"description", delegate.description}};
      plan.files.push_back(
          {"agents/" + delegate.name + ".md", with_front_matter(fields, delegate.prompt)});
    }
    return plan;
  }

  static HostOutcome read_run(const HostRun& run) {
    constexpr size_t longest_answer = size_t{1} << 20;
    return {.answer = std::string(trim(read_tail(run.output, longest_answer)))};
  }
};

}  // namespace
}  // namespace hame

HAME_HOST(hame::CommandHost, "command", "Any program, with the prompt on stdin");
