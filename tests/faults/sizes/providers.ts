/** What models, MCP servers and authorization servers send. */

import { serviceAccount } from "../../llm/vendors.ts";
import { startModelServer } from "../../support/model_server.ts";
import { oauthProject, protectedServer } from "../../support/oauth.ts";
import { application } from "../../support/ptc.ts";
import { PRICED } from "../../support/wired.ts";
import {
  HUGE,
  install,
  keyed,
  must,
  nested,
  padded,
  range,
  run,
  SCRIPTED,
  verdict,
  withMission,
} from "./support.ts";

const huge = { far: HUGE };
const JSON_TYPE = { headers: { "content-type": "application/json" } };
const CALLS = { workflow_capability_calls: 4096, workflow_capability_calls_per_name: 4096 };
const ask = (content) =>
  must(`(tool/llm-request {"messages" [{"role" "user" "content" ${content}}]})`);

async function model(body, answer, count = 1, limits = {}, host = {}) {
  await using server = startModelServer(Array(count).fill(answer));
  return await run({
    ...application(body, { providers: { workflow: [{ name: "m" }] }, limits }),
    "host.json": {
      install: { m: install("llm", { model: server.selector, ...host.model }) },
      limits: host.limits,
    },
  });
}

/** Each call uses 100 tokens at a microUSD each, and reserves less than 300. */
const spending = (name, limit) => (amount) =>
  model(
    `(dotimes [_ ${amount / 100}] ${ask('"a"')})`,
    { text: "a", usage: { prompt_tokens: 50, completion_tokens: 50 } },
    limit / 100,
    {},
    { model: PRICED, limits: { [name]: limit } },
  );

const mcp = (transport, ceilings) =>
  install("mcp", {
    transport,
    tools: { large: { as: "large", effect: "read" } },
    ceilings: { timeout_ms: 60_000, ...ceilings },
  });

const tool = (name, inputSchema = { type: "object" }) => ({ name, inputSchema });

/** Calls a tool over HTTP. `answers` has, by method, a result's JSON text or a function of the id. */
export async function http(answers, { ceilings, limits, source = must("(tool/large {})") } = {}) {
  const results = {
    ping: '{"resultType":"complete"}',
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

/** Calls a tool whose input schema is a chain of `length` references. */
function references(length) {
  const $defs = keyed(length, (i) => i + 1 < length ? { $ref: `#/$defs/k${i + 1}` } : {});
  const inputSchema = { type: "object", $ref: "#/$defs/k0", $defs };
  return http({ "tools/list": JSON.stringify({ tools: [tool("large", inputSchema)] }) });
}

/** Calls a tool whose input schema follows `count` references for its one, empty, argument. */
function referencesPerValue(count) {
  const allOf = range(count, () => ({ $ref: "#/$defs/a" }));
  const inputSchema = { type: "object", allOf, $defs: { a: { type: "object" } } };
  return http({ "tools/list": JSON.stringify({ tools: [tool("large", inputSchema)] }) });
}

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

/** Google's token and its model are both played by one loopback server. */
async function googleToken(size) {
  const token = () => new Response(padded('{"access_token":"t"}', size), JSON_TYPE);
  await using server = startModelServer([token, { text: "a" }]);
  const { key } = await serviceAccount(`${server.origin}/token`);
  const m = install("llm", { model: "google_vertex:a/b", base_url: server.url, credential: "key" });
  return await run({
    ...application(ask('"a"'), { providers: { workflow: [{ name: "m" }] } }),
    "host.json": { credentials: { key: { literal: key } }, install: { m } },
  });
}

async function login(changes) {
  await using world = Object.assign(await protectedServer(), changes);
  using project = oauthProject(world);
  return verdict(await project.login());
}

/** Calls an OAuth server whose answer has a header of `size` bytes. */
async function answerHeader(size) {
  await using world = await protectedServer();
  using project = oauthProject(world);
  await project.login();
  const headers = { pad: "x".repeat(size) };
  const result = { content: [], structuredContent: { sum: 3 } };
  world.onCall = ({ id }) => Response.json({ jsonrpc: "2.0", id, result }, { headers });
  const { stdout, stderr } = await project.run();
  return { ok: stdout.includes('"status":"ok"'), said: stdout + stderr };
}

function accessToken(size) {
  const token = JSON.stringify({ access_token: "x".repeat(size), token_type: "Bearer" });
  return login({ onToken: (_, response) => response.writeHead(200, JSON_TYPE.headers).end(token) });
}

// deno-fmt-ignore
export const PROVIDERS = [
  ["capability_argument_bytes", "limits", 262_144, (n) => model(ask(`(apply str (repeat ${n / 100} (format "%100s" "")))`), { text: "a" }), { below: 262_000, far: 50_000_000 }],
  ["workflow_capability_calls_per_name", "limits", 128, (n) => model(`(dotimes [_ ${n}] ${ask('"a"')})`, { text: "a" }, 128), { far: 1e9 }],
  ["workflow_capability_calls", "limits", 256, (n) => model(`(dotimes [_ ${n}] ${ask('"a"')})`, { text: "a" }, 256, { workflow_capability_calls_per_name: 2048 }), { far: 1e9 }],
  ["max_calls", "host", 2_048, (n) => model(`(dotimes [_ ${n}] ${ask('"a"')})`, { text: "a" }, 2048, CALLS, { limits: CALLS }), { far: 1e9, toRefuse: { seconds: 20 } }],
  ["llm_total_tokens", "limits", 2_000, spending("llm_total_tokens", 2000), { below: 1_700, far: 1e9, stated: "llm_total_tokens" }],
  ["llm_cost_microusd", "limits", 2_000, spending("llm_cost_microusd", 2000), { below: 1_700, far: 1e9, stated: "llm_cost_microusd" }],
  ["llm_request_output_tokens", "limits", 65_536, (n) => model(ask('"a"'), { text: "a" }, 1, { llm_request_output_tokens: n }), { far: 1_000_000 }],
  ["bytes of a model's request", "host", 1_000_000, (n) => model(ask(`(.repeat "x" ${n})`), { text: "a" }, 1, { capability_argument_bytes: 4_000_000 }), { below: 999_900, far: 3_900_000 }],
  ["capability_result_bytes", "limits", 1_000_000, (n) => run(withMission(mcp(SCRIPTED, { max_result_bytes: 1_048_576 }), must(`(tool/large {"size" "${n}"})`))), { below: 999_900, far: 1_048_000 }],
  ["provider_heap_words", "limits", 10_000, (n) => run(withMission(mcp(SCRIPTED), must(`(tool/large {"size" "${n * 8}"})`), { provider_heap_words: 10_000 })), { below: 9_900, far: 120_000, stated: "provider_heap_words" }],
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
  ["references within references of a tool's schema", "mcp", 512, references, { far: 100_000, says: "too deeply nested" }],
  ["references of a tool's schema for each value", "mcp", 2_000, referencesPerValue, { far: 100_000, says: "too costly" }],
  ["bytes of a handshake", "mcp", 1_000_000, (n) => http({ "server/discover": sized('{"supportedVersions":["2026-07-28"],"capabilities":{"tools":{}}}', n) }), huge],
  ["noise before a server's first answer", "mcp", 100_000, (n) => noisy("y", n), { far: HUGE, says: "2000 ms", stated: "start_timeout_ms" }],
  ["questions from a server that reads no answer", "mcp", 1_000, (n) => noisy('{"jsonrpc":"2.0","id":"q","method":"ping"}', n), { far: HUGE, says: "2000 ms", stated: "start_timeout_ms" }],
  ["bytes of Google's answer with a token", "models", 65_536, googleToken, huge],
  ["bytes of an OAuth server's headers", "oauth", 262_144, answerHeader, { below: 250_000, far: 400_000 }],
  ["characters of an access token", "oauth", 16_384, accessToken, { far: 250_000 }],
  ["bytes of an OAuth document", "oauth", 262_144, (n) => login({ resourceMetadata: { pad: "x".repeat(n) } }), { below: 261_000 }],
];
