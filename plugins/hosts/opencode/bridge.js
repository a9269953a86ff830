// Staged by Hame: hands OpenCode's events to the session's hook command, and acts on its answers.
import { spawn } from "node:child_process";

const { command, events, servers } = SETTINGS;

export const Hame = async ({ directory }) => {
  const delegates = new Set();

  const ask = (event, fields) =>
    new Promise((resolve) => {
      const hook = spawn("/bin/sh", ["-c", command], { stdio: ["pipe", "pipe", "ignore"] });
      const chunks = [];
      hook.stdout.on("data", (chunk) => chunks.push(chunk));
      hook.stdin.on("error", () => {});
      hook.on("error", () => resolve({}));
      hook.on("close", (code) => resolve(code === 0 ? JSON.parse(Buffer.concat(chunks)) : {}));
      hook.stdin.end(JSON.stringify({ hook_event_name: event, cwd: directory, ...fields }));
    });

  const askAbout = (event, delegateEvent, call, fields) =>
    events.includes(event) || (call.tool === "task" && events.includes(delegateEvent))
      ? ask(event, { tool_name: call.tool, tool_use_id: call.callID, servers, ...fields })
      : {};

  await ask("SessionStart");
  return {
    "tool.execute.before": async (call, output) => {
      const answer = await askAbout("PreToolUse", "SubagentStart", call, { tool_input: output.args });
      if (answer.deny) throw new Error(answer.deny);
      Object.assign(output.args, answer.args);
    },
    "tool.execute.after": async (call, output) => {
      const fields = { tool_input: call.args, tool_response: output };
      const { note } = await askAbout("PostToolUse", "SubagentStop", call, fields);
      if (note && output.content) output.content.push({ type: "text", text: note });
      else if (note) output.output += `\n\n${note}`;
    },
    "experimental.session.compacting": async () => {
      if (events.includes("PreCompact")) await ask("PreCompact", { trigger: "auto" });
    },
    event: async ({ event: { type, properties } }) => {
      if (type === "session.created" && properties.info.parentID) delegates.add(properties.info.id);
      if (type === "session.compacted" && events.includes("PostCompact")) {
        await ask("PostCompact", { trigger: "auto" });
      }
      // The stream leaves delegates out, and with them what they cost.
      const { part } = properties;
      if (part?.type === "step-finish" && delegates.has(part.sessionID)) {
        process.stdout.write(`${JSON.stringify({ type: "delegate_step_finish", part })}\n`);
      }
    },
  };
};
