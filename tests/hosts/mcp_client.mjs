// Usage: SDK COMMAND... Makes the calls on stdin with an official client, and prints what it saw.
import { json } from "node:stream/consumers";

const [sdk, command, ...args] = process.argv.slice(2);
const old = sdk === "handshake";
const { Client } = await import(old ? "@modelcontextprotocol/sdk/client/index.js" : "@modelcontextprotocol/client");
const { StdioClientTransport } = await import(old ? "@modelcontextprotocol/sdk/client/stdio.js" : "@modelcontextprotocol/client/stdio");

const options = old ? {} : { versionNegotiation: { mode: { pin: "2026-07-28" } } };
const client = new Client({ name: "test", version: "1" }, options);
await client.connect(new StdioClientTransport({ command, args, env: process.env }));
const { tools } = await client.listTools();
const results = [];
for (const together of await json(process.stdin)) {
  const calls = together.map(([name, given]) => client.callTool({ name, arguments: given }).catch((error) => error.message));
  results.push(...(await Promise.all(calls)));
}
await client.close();
console.log(JSON.stringify({ tools, results }));
