/** The client that the official conformance suite drives: it maps and calls every tool it can. */

import { openSession } from "../../../providers/mcp/session.ts";
import { http, open } from "../support.ts";

const transport = http(Deno.args[0].replace("localhost", "127.0.0.1"));
const { toolCalls } = JSON.parse(Deno.env.get("MCP_CONFORMANCE_CONTEXT") ?? "{}");

const ceilings = { timeout_ms: 10_000, max_catalog_tools: 128 };
const session = await openSession({ transport, ceilings }, {
  signal: new AbortController().signal,
});
await session.transport.close();

/** One scenario wants another tool's schema back, as the kernel would be given it. */
async function describedSchema() {
  const name = [...session.tools.keys()].find((name) => name !== "json_schema_echo");
  await using server = await open(transport, [name]);
  return JSON.parse(server.description.capabilities[0].inputSchema);
}

async function sampleCall([name, { inputSchema: { properties = {} } }]) {
  if (name === "json_schema_echo") return { name, arguments: { schema: await describedSchema() } };
  const values = { number: 1, integer: 1, boolean: true, string: "text" };
  const entries = Object.entries(properties).map(([key, { type }]) => [key, values[type]]);
  return { name, arguments: Object.fromEntries(entries) };
}

for (const call of toolCalls ?? await Promise.all([...session.tools].map(sampleCall))) {
  try {
    await using server = await open(transport, [call.name]);
    console.log(call.name, await server.call(call.name, call.arguments));
  } catch (error) {
    // A tool with an invalid definition cannot be mapped.
    if (error.diagnostic?.code !== "provider_protocol_error") throw error;
  }
}
