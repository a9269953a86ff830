// Usage: stdio | stateless | sessions. A server on the official SDKs; an HTTP one prints its URL.
import { randomUUID } from "node:crypto";
import { createServer } from "node:http";
import { McpServer as OldServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { StreamableHTTPServerTransport } from "@modelcontextprotocol/sdk/server/streamableHttp.js";
import { McpServer, createMcpHandler } from "@modelcontextprotocol/server";
import { serveStdio } from "@modelcontextprotocol/server/stdio";
import { z } from "zod";

function withTools(server, wrap) {
  const text = (value) => ({ content: [{ type: "text", text: JSON.stringify(value) }] });
  const inputSchema = wrap({ city: z.string().meta({ "x-mcp-header": "City" }), wait: z.number().optional() });
  server.registerTool("find", { inputSchema, annotations: { readOnlyHint: true } }, async ({ city, wait }) => {
    await new Promise((resolve) => setTimeout(resolve, wait ?? 0));
    return text({ id: `id-of-${city}` });
  });
  server.registerTool("book", { inputSchema: wrap({ id: z.string() }) }, ({ id }) =>
    id === "full" ? { ...text("no room"), isError: true } : text({ booked: id }),
  );
  return server;
}

const about = { name: "hotels", version: "1" };
const stateless = () => withTools(new McpServer(about), z.object);

async function handler(kind) {
  if (kind === "sessions") {
    const sessions = new Map();
    return async (request, response) => {
      let transport = sessions.get(request.headers["mcp-session-id"]);
      if (!transport) {
        transport = new StreamableHTTPServerTransport({
          sessionIdGenerator: randomUUID,
          onsessioninitialized: (id) => sessions.set(id, transport),
          onsessionclosed: () => console.log("closed"),
        });
        await withTools(new OldServer(about), (shape) => shape).connect(transport);
      }
      await transport.handleRequest(request, response);
    };
  }
  const mcp = createMcpHandler(stateless, { legacy: "reject" });
  return async (request, response) => {
    const { method, headers } = request;
    const body = method === "POST" ? request : undefined;
    const answer = await mcp.fetch(new Request(`http://${headers.host}/`, { method, headers, body, duplex: "half" }));
    response.writeHead(answer.status, Object.fromEntries(answer.headers));
    for await (const chunk of answer.body ?? []) response.write(chunk);
    response.end();
  };
}

if (process.argv[2] === "stdio") {
  serveStdio(stateless, { legacy: "reject" });
} else {
  const handle = await handler(process.argv[2]);
  const server = createServer((request, response) =>
    request.headers["x-key"] === "open sesame" ? handle(request, response) : response.writeHead(401).end(),
  );
  server.listen(0, "127.0.0.1", () => console.log(`http://127.0.0.1:${server.address().port}/mcp`));
}
