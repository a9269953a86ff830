// Written by `hame capture start --install`, and removed by `hame capture finish`.
import { spawn } from "node:child_process";

const send = (hook, input, output) =>
  new Promise((resolve) => {
    const child = spawn("/bin/sh", ["-c", COMMAND], { stdio: ["pipe", "ignore", "ignore"] });
    child.stdin.on("error", () => {});
    child.on("error", resolve).on("close", resolve);
    child.stdin.end(JSON.stringify({ hook, input, output }));
  });

export const HameCapture = async () => {
  // OpenCode does not wait for `event`, so each payload waits here for the one before it.
  let last = Promise.resolve();
  const forward = (hook) => (input, output) => (last = last.then(() => send(hook, input, output)).catch(() => {}));
  const hooks = ["chat.message", "tool.execute.before", "tool.execute.after", "experimental.text.complete"];
  return {
    ...Object.fromEntries(hooks.map((hook) => [hook, forward(hook)])),
    event: async (input) => {
      const { type, properties } = input.event;
      if (type === "session.created" || properties.part?.state?.status === "error") await forward("event")(input);
    },
    dispose: () => last,
  };
};
