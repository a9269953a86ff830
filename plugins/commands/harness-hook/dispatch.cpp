#include "dispatch.hpp"

#include <hame/base/text.hpp>
#include <hame/document/element.hpp>
#include <hame/host/dialect.hpp>
#include <hame/host/stream.hpp>
#include <hame/process/spawn.hpp>
#include <hame/value/edit.hpp>
#include <hame/value/json.hpp>

namespace hame {
namespace {

constexpr int blocking_exit = 2;

void join(std::string& all, std::string_view more) {
  all.append(all.empty() || more.empty() ? "" : "\n").append(more);
}

bool is_stop(const std::string& event) {
  return event.ends_with("Stop");
}

// Shells and Python also exit with 2 when a script has a syntax error or is not there. That is a
// crash if the script is the hook's own, and may be a verdict if it is the agent's.
bool did_not_start(std::string_view errors, const std::string& root) {
  const std::string line = lower(errors.substr(0, errors.find('\n')));
  const auto says = [&](const std::string& words) { return line.contains(words); };
  const bool is_own = says(lower(root) + "/") || line.starts_with("/bin/sh: ");
  return is_own && (says(": syntax error") || says(": can't open file") || says(": cannot open"));
}

// A hook that crashes or runs out of time decides nothing.
HookDecision decision_from(const ProgramResult& result, const Hook& hook, const std::string& root,
                           Values values) {
  if (result.exit_code == blocking_exit && !did_not_start(result.err, root)) {
    return {.blocked = true, .reason = as_utf8(trim(result.err))};
  }
  if (result.exit_code != 0) {
    return {};
  }
  const Value answer = values.try_parse(without_bom(result.out));
  if (!answer.is_object()) {
    const bool is_read = hook.event == "SessionStart" || hook.event == "UserPromptSubmit";
    return {.context = is_read ? as_utf8(trim(result.out)) : ""};
  }
  const Value specific = answer["hookSpecificOutput"];
  HookDecision decision{.halted = answer["continue"].text() == "false",
                        .context = string_of(specific["additionalContext"])};
  // Nobody is there to be asked, so `ask` is a denial.
  for (const Value verdict :
       {answer["decision"], specific["permissionDecision"], specific["decision"]["behavior"]}) {
    decision.blocked |= contains(std::array{"block", "deny", "ask"}, verdict.text());
  }
  for (const Value reason : {answer["reason"], specific["permissionDecisionReason"],
                             specific["decision"]["message"], answer["stopReason"]}) {
    join(decision.reason, decision.blocked || decision.halted ? string_of(reason) : "");
  }
  if (specific["updatedInput"].is_object() && hook.event == "PreToolUse") {
    decision.input = to_json(specific["updatedInput"]);
  }
  return decision;
}

int times_sent_back(const HookTable& table, Value payload) {
  int count = 0;
  if (fs::exists(table.log)) {
    for_each_record(table.log, [&](Value line) {
      count += line["type"].text() == "hame.sent_back" &&
               line["event"].text() == payload["hook_event_name"].text() &&
               line["agent_id"].text() == payload["agent_id"].text();
    });
  }
  return count;
}

HookDecision run_hook(const HookTable& table, const Hook& hook, Value payload) {
  constexpr size_t logged_bytes = 2000;
  const Values make = payload.values();
  Program program{.command = {"/bin/sh", "-c", hook.command}, .directory = table.directory};
  for (const char* name : {"PLUGIN_ROOT", "KAPSO_HARNESS_ROOT", "CLAUDE_PLUGIN_ROOT"}) {
    program.environment[name] = table.root;
  }
  const ProgramResult result = run_program(program, to_json(payload) + "\n", hook.seconds);
  HookDecision decision = decision_from(result, hook, table.root, make);
  decision.blocked &= find_hook_event(hook.event)->can_block;
  if ((decision.blocked || decision.halted) && decision.reason.empty()) {
    decision.reason = "The hook " + hook.name + " objects, and gives no reason.";
  }
  const bool failed = result.exit_code != 0 && !decision.blocked;
  const std::string errors =
      result.err.substr(result.err.size() - std::min(result.err.size(), logged_bytes));
  log_line(
      table,
      make.object({{"type", make.string("hame.hook")},
                   {"hook", make.string(hook.name)},
                   {"event", make.string(hook.event)},
                   {"tool_name", payload["tool_name"]},
                   {"outcome", make.string(result.timed_out   ? "timed_out"
                                           : failed           ? "failed"
                                           : decision.halted  ? "halted"
                                           : decision.blocked ? "blocked"
                                                              : "passed")},
                   {"reason", make.string(failed ? as_utf8(trim(errors)) : decision.reason)}}));
  return decision;
}

}  // namespace

void log_line(const HookTable& table, Value line) {
  File(table.log, O_WRONLY | O_CREAT | O_APPEND).write(to_json(line) + "\n");
}

void dispatch(const HookTable& table, Value payload, HookDecision& decision) {
  const Values make = payload.values();
  const std::string name = payload["hook_event_name"].str();
  const HookEvent* event = find_hook_event(name);
  if (!event) {
    return;
  }
  // The same id on every event, whether Hame or the host fires it.
  payload = with_members(payload, {{"session_id", make.string(table.session_id)}});
  // What Hame knows itself, an adapter may leave out.
  if (!payload["cwd"]) {
    payload = with_members(payload, {{"cwd", make.string(std::string(table.directory))}});
  }
  if (is_stop(name) && !payload["stop_hook_active"]) {
    payload = with_members(
        payload, {{"stop_hook_active", make.boolean(times_sent_back(table, payload) > 0)}});
  }
  for (const Hook& hook : table.hooks) {
    if (decision.halted || (decision.blocked && name == "PreToolUse") || hook.event != name ||
        (*event->subject != '\0' && !matches(hook.matcher, payload[event->subject].str()))) {
      continue;
    }
    const HookDecision own = run_hook(table, hook, payload);
    decision.blocked |= own.blocked;
    decision.halted |= own.halted;
    join(decision.reason, own.blocked || own.halted ? own.reason : "");
    join(decision.context, own.context);
    if (!own.input.empty()) {
      decision.input = own.input;
      payload = with_members(payload, {{"tool_input", make.parse(own.input)}});
    }
  }
  if (is_stop(name) && decision.blocked) {
    decision.blocked = times_sent_back(table, payload) < most_send_backs;
    log_line(table,
             make.object({{"type", make.string(decision.blocked ? "hame.sent_back" : gave_up)},
                          {"event", make.string(name)},
                          {"agent_id", payload["agent_id"]}}));
  }
}

}  // namespace hame
