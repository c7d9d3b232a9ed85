/** What models, MCP servers and authorization servers send. */

import { join } from "node:path";
import { startModelServer } from "../../support/model_server.ts";
import { oauthProject, protectedServer } from "../../support/oauth.ts";
import { application, ROOT } from "../../support/ptc.ts";
import {
  HUGE,
  install,
  must,
  nested,
  padded,
  range,
  run,
  verdict,
  withMission,
} from "./support.ts";

const huge = { far: HUGE };
const JSON_TYPE = { headers: { "content-type": "application/json" } };
const ask = (content) =>
  must(`(tool/llm-request {"messages" [{"role" "user" "content" ${content}}]})`);

async function model(body, answer, count = 1, limits = {}) {
  await using server = startModelServer(Array(count).fill(answer));
  return await run({
    ...application(body, { providers: { workflow: [{ name: "m" }] }, limits }),
    "host.json": { install: { m: install("llm", { model: server.selector }) } },
  });
}

const mcp = (transport, ceilings) =>
  install("mcp", {
    transport,
    tools: { large: { as: "large", effect: "read" } },
    ceilings: { timeout_ms: 60_000, ...ceilings },
  });

const SCRIPTED = {
  type: "stdio",
  command: Deno.execPath(),
  args: ["run", "-A", "--no-config", join(ROOT, "fixtures/servers/scripted.ts")],
  start_timeout_ms: 60_000,
};

const tool = (name, inputSchema = { type: "object" }) => ({ name, inputSchema });

/** Calls a tool over HTTP. `answers` has, by method, a result's JSON text or a function of the id. */
async function http(answers, { ceilings, limits, source = must("(tool/large {})") } = {}) {
  const results = {
    "server/discover": '{"supportedVersions":["2026-07-28"],"capabilities":{"tools":{}}}',
    "tools/list": JSON.stringify({ tools: [tool("large")] }),
    "tools/call": '{"content":[]}',
    ...answers,
  };
  const message = (id, result) => `{"jsonrpc":"2.0","id":${id},"result":${result}}`;
  await using server = startModelServer(
    Array(300).fill(({ id, method }) => {
      const answer = results[method];
      if (typeof answer === "string") return new Response(message(id, answer), JSON_TYPE);
      return answer((result) => message(id, result));
    }),
  );
  const transport = {
    type: "streamable_http",
    endpoint: server.url,
    allow_insecure_loopback: true,
  };
  return await run(withMission(mcp(transport, ceilings), source, limits));
}

const sized = (result, size) => (message) => new Response(padded(message(result), size), JSON_TYPE);
const catalog = (count, ceilings) =>
  http({
    "tools/list": JSON.stringify({ tools: range(count, (i) => tool(i ? `t${i}` : "large")) }),
  }, { ceilings });

function events(size) {
  const headers = { "content-type": "text/event-stream" };
  const answer = (message) => {
    const data = `data: ${message('{"content":[]}')}`;
    return new Response(size >= HUGE ? padded(data, size) : `${data.padEnd(size)}\n\n`, {
      headers,
    });
  };
  return http({ "tools/call": answer });
}

/** A server that prints `bytes` of `noise` before it starts, and has two seconds to do so. */
function noisy(noise, bytes) {
  const script = `yes '${noise}' | head -c ${bytes}; echo; exec "$@"`;
  const args = ["-c", script, "sh", SCRIPTED.command, ...SCRIPTED.args];
  const start_timeout_ms = bytes >= HUGE ? 2000 : 60_000;
  return run(withMission(mcp({ type: "stdio", command: "sh", args, start_timeout_ms }), "1"));
}

async function login(changes) {
  await using world = Object.assign(await protectedServer(), changes);
  using project = oauthProject(world);
  return verdict(await project.login());
}

// deno-fmt-ignore
export const PROVIDERS = [
  ["capability_argument_bytes", "limits", 262_144, (n) => model(ask(`(apply str (repeat ${n / 100} (format "%100s" "")))`), { text: "a" }), { below: 262_000, far: 50_000_000 }],
  ["workflow_capability_calls_per_name", "limits", 128, (n) => model(`(dotimes [_ ${n}] ${ask('"a"')})`, { text: "a" }, 128), { far: 1e9 }],
  ["workflow_capability_calls", "limits", 256, (n) => model(`(dotimes [_ ${n}] ${ask('"a"')})`, { text: "a" }, 256, { workflow_capability_calls_per_name: 2048 }), { far: 1e9 }],
  ["bytes of a model's answer", "host", 1_000_000, (n) => model(ask('"a"'), () => n < HUGE ? { text: "x".repeat(n) } : new Response(padded('{"a":"', n), JSON_TYPE)), { below: 990_000, far: HUGE }],
  ["bytes of a tool's result", "mcp", 1_000_000, (n) => run(withMission(mcp(SCRIPTED), must(`(tool/large {"size" "${n}"})`))), { below: 999_900, far: 100_000_000 }],
  ["bytes of a tool's message over HTTP", "mcp", 8_065_536, (n) => http({ "tools/call": sized('{"content":[]}', n) }), { far: HUGE, says: "1000000", stated: "eight times" }],
  ["bytes of a tool's event", "mcp", 8_065_536, events, { below: 8_065_000, far: HUGE, says: "1000000", stated: "eight times" }],
  ["nesting of a tool's result", "mcp", 512, (n) => http({ "tools/call": `{"content":[],"structuredContent":{"a":${nested(n)}}}` }), { below: 500, far: 400_000 }],
  ["mission_capability_calls_per_name", "limits", 128, (n) => http({}, { source: `(dotimes [_ ${n}] ${must("(tool/large {})")})` }), { far: 1e9 }],
  ["mission_capability_calls", "limits", 256, (n) => http({}, { source: `(dotimes [_ ${n}] ${must("(tool/large {})")})`, limits: { mission_capability_calls_per_name: 2048 } }), { far: 1e9 }],
  ["tools of a catalog", "mcp", 128, (n) => catalog(n), { far: 200_000 }],
  ["tools of a catalog at its ceiling", "mcp", 4_096, (n) => catalog(n, { max_catalog_tools: 4096 }), { far: 200_000 }],
  ["bytes of a catalog", "mcp", 16_000_000, (n) => http({ "tools/list": sized(JSON.stringify({ tools: [tool("large")] }), n) }), huge],
  ["nesting of a tool's schema", "mcp", 128, (n) => http({ "tools/list": `{"tools":[{"name":"large","inputSchema":{"type":"object","additionalProperties":${'{"items":'.repeat(n)}{}${"}".repeat(n)}}}]}` }), { below: 125, far: 500 }],
  ["bytes of a handshake", "mcp", 1_000_000, (n) => http({ "server/discover": sized('{"supportedVersions":["2026-07-28"],"capabilities":{"tools":{}}}', n) }), huge],
  ["noise before a server's first answer", "mcp", 100_000, (n) => noisy("y", n), { far: HUGE, says: "2000 ms", stated: "start_timeout_ms" }],
  ["questions from a server that reads no answer", "mcp", 1_000, (n) => noisy('{"jsonrpc":"2.0","id":"q","method":"ping"}', n), { far: HUGE, says: "2000 ms", stated: "start_timeout_ms" }],
  ["bytes of an OAuth document", "oauth", 262_144, (n) => login({ resourceMetadata: { pad: "x".repeat(n) } }), { below: 261_000 }],
];
