import assert from "node:assert/strict";
import * as fc from "fast-check";
import { PtcError } from "../../lib/config/mod.ts";
import { hostWith, http, llm, oauth, patch, plan, refusal, stdio, trace } from "./helpers.ts";

const refuse = (host) => refusal(plan({ host }));
const one = (base, changes, rest = {}) => hostWith({ zebra: patch(base, changes) }, rest);
const withOAuth = (changes) => one(oauth, { transport: { oauth: changes } });
const header = (header) =>
  one(http, { transport: { auth: [{ scheme: "api_key", binding: "key", header }] } });

Deno.test("a schema fault names its rule and a safe pointer, and quotes nothing", async () => {
  // deno-fmt-ignore
  for (const [host, path, rule] of [
    [[], "", "type"],
    [{}, "/install", "required"],
    [{ install: {}, quokka: 1 }, "", "additionalProperties"],
    [{ install: {}, limits: { quokka: 1 } }, "/limits", "additionalProperties"],
    [{ install: { Quokka: trace } }, "/install", "pattern"],
    ['{"install":{"__proto__":{}}}', "/install", "pattern"],
    [{ install: {}, credentials: { quokka: { env: "K", literal: "quokka" } } }, "/credentials/*", "additionalProperties"],
    [{ install: {}, credentials: { quokka: { file: "" } } }, "/credentials/*/file", "minLength"],
    [one(llm, { source: "quokka" }), "/install/*/source", "enum"],
    [one(llm, { source: undefined }), "/install/*/source", "required"],
    [one(llm, { credential: undefined }), "/install/*/credential", "required"],
    [one(llm, { params: null }), "/install/*/params", "type"],
    [one(llm, { params: { top_p: 0 } }), "/install/*/params/top_p", "exclusiveMinimum"],
    [one(llm, { usage_guarantees: { tokens: true } }), "/install/*/usage_guarantees/cost_currency", "required"],
    [one(llm, { pricing: { input: 1, output: "1" } }), "/install/*/pricing/input", "type"],
    [one(stdio, { ceilings: { timeout_ms: 300_001 } }), "/install/*/ceilings/timeout_ms", "maximum"],
    [one(stdio, { ceilings: { timeout_ms: 1e30 } }), "/install/*/ceilings/timeout_ms", "maximum"],
    [one(stdio, { tools: { echo_text: undefined } }), "/install/*/tools", "minProperties"],
    [one(stdio, { tools: { quokka: { as: "Quokka", effect: "read" } } }), "/install/*/tools/*/as", "pattern"],
    [one(stdio, { transport: { args: ["a", 1] } }), "/install/*/transport/args/1", "type"],
    [one(stdio, { transport: { env: { QUOKKA: "quokka" } } }), "/install/*/transport/env/*", "type"],
    [one(stdio, { accepts_data: ["normal", "normal"] }), "/install/*/accepts_data", "uniqueItems"],
    [one(trace, { data_class: "normal" }), "/install/*", "additionalProperties"],
    [one(oauth, { transport: { auth: [{ scheme: "bearer", binding: "key" }] } }), "/install/*/transport", "not"],
    [withOAuth({ client: { loopback_redirect: { host: "localhost" } } }), "/install/*/transport/oauth/client/loopback_redirect/host", "enum"],
    [`{"install":{"zebra":{"quokka":{"a":1,"a":2}}}}`, "/install/*", "duplicate"],
  ]) {
    const fault = await refuse(host);
    assert.deepEqual([fault.code, fault.path], ["host_schema_invalid", path]);
    assert.match(fault.message, new RegExp(rule));
    assert.doesNotMatch(JSON.stringify(fault), /zebra|quokka/i);
  }
});

Deno.test("rules beyond the schema are host_invalid, at the value that breaks them", async () => {
  // deno-fmt-ignore
  for (const [host, path] of [
    [one(llm, { credential: "constructor" }), "credential"],
    [one(llm, { ceilings: { request_timeout_ms: 120_001 } }), "ceilings/request_timeout_ms"],
    [one(stdio, { transport: { env: { PATH: { binding: "key" } } } }), "transport/env/*"],
    [one(stdio, { transport: { env: { T: { binding: "quokka" } } } }), "transport/env/*/binding"],
    [one(stdio, { transport: { args: ["a\0"] } }), "transport/args"],
    [one(stdio, { tools: { quokka: { as: "ws.echo", effect: "read" } } }), "tools/*/as"],
    [one(stdio, { snapshot_identity: { tool: "ws.echo", field: "hash" } }), "snapshot_identity/tool"],
    [header("HOST"), "transport/auth/0/header"],
    [header("Mcp-Quokka"), "transport/auth/0/header"],
    [header("X: quokka"), "transport/auth/0/header"],
    [withOAuth({ issuer: "http://quokka.example.com" }), "transport/oauth/issuer"],
    [withOAuth({ resource: "https://mcp.example.com/quokka" }), "transport/oauth/resource"],
    [withOAuth({ default_scopes: ["quokka"] }), "transport/oauth/default_scopes"],
    [withOAuth({ scope_ceiling: ["a quokka"] }), "transport/oauth/scope_ceiling"],
    [withOAuth({ network: { additional_origins: ["https://a.example.com/quokka"] } }), "transport/oauth/network/additional_origins"],
    [withOAuth({ client: { loopback_redirect: { path: "//quokka/x" } } }), "transport/oauth/client/loopback_redirect/path"],
  ]) {
    const fault = await refuse(host);
    assert.deepEqual([fault.code, fault.path], ["host_invalid", `/install/*/${path}`]);
    assert.doesNotMatch(JSON.stringify(fault), /zebra|quokka/i);
  }
});

Deno.test("each way of misusing an endpoint has its own code", async () => {
  const auth = [{ scheme: "bearer", binding: "key" }];
  // deno-fmt-ignore
  for (const [endpoint, allow_insecure_loopback, code, more] of [
    ["ftp://example.com", false, "invalid"],
    ["https://user:pw@example.com", false, "invalid"],
    ["https://example.com/#part", false, "invalid"],
    ["https://example.com/a b", false, "invalid"],
    ["http://127.0.0.1:1@example.com", true, "invalid"],
    ["https://example.com", true, "insecure_loopback_forbidden"],
    ["http://127.0.0.1:8055", false, "insecure_loopback_required"],
    ["http://127.1:8055", true, "literal_loopback_required"],
    ["http://[::1]:8055", true, "credentials_require_https", { auth }],
  ]) {
    const fault = await refuse(one(http, { transport: { endpoint, allow_insecure_loopback, ...more } }));
    assert.deepEqual([fault.code, fault.subject.name], [`installation_endpoint_${code}`, "zebra"]);
  }
});

Deno.test("checks run in the order revision, endpoint, schema, limits, semantics", async () => {
  const faults = [
    ["host_invalid", { install: { a: { ...llm, credential: "other" } } }],
    ["installed_limit_invalid", { limits: { run_duration_ms: 0 } }],
    ["host_schema_invalid", { runtime: { stdio_launcher: "relative" } }],
    ["installation_endpoint_invalid", {
      install: { b: patch(http, { transport: { endpoint: "x" } }) },
    }],
    ["installation_revision_missing", { install: { c: { source: "llm" } } }],
  ];
  let host = hostWith({});
  for (const [code, fault] of faults) {
    assert.equal((await refuse(host = patch(host, fault))).code, code);
  }
});

Deno.test("a budget needs its guarantees from every live model", async () => {
  const usage_guarantees = { tokens: true, cost_currency: "USD" };
  const cost = { limits: { llm_cost_microusd: 1 } };
  assert.match(
    (await refuse(one(llm, {}, { limits: { llm_total_tokens: 1 } }))).message,
    /llm_total_tokens/,
  );
  assert.equal(
    (await refuse(one(llm, { usage_guarantees }, cost))).path,
    "/install/*/reservation_tariff",
  );
  const host = one(
    llm,
    { usage_guarantees, reservation_tariff: { currency: "USD", id: "t" } },
    cost,
  );
  assert.equal((await plan({ host })).application.limits.llm_cost_microusd, 1);
});

Deno.test("the terminal points at a misspelt key and offers the right one", async () => {
  const { terminal } = await refuse('{\r\n  "install": {},\r\n  "limits": {"run_duraton_ms": 1}}');
  assert.deepEqual([terminal.line, terminal.column, terminal.remedy], [
    3,
    14,
    'Did you mean "run_duration_ms"?',
  ]);
  const missing = await refuse(one(llm, { model: undefined, modle: "x" }));
  assert.equal(missing.terminal.remedy, 'Did you mean "model"?');
});

Deno.test("a host document as editors save it loads like a clean one", async () => {
  const clean = JSON.stringify(one(llm, {}), null, 2);
  const expected = (await plan({ host: clean })).host.install;
  assert.deepEqual(
    (await plan({ host: `\ufeff${clean.replaceAll("\n", "\r\n")}\r\n` })).host.install,
    expected,
  );
  const commented = `// models\n${clean.slice(0, -1)},}`;
  const jsonc = await plan({
    files: { "host.jsonc": commented },
    options: { hostConfig: "host.jsonc" },
  });
  assert.deepEqual(jsonc.host.install, expected);
  assert.match((await refuse(commented)).terminal.remedy, /\.jsonc/);
  assert.match((await refuse(new Uint8Array([0xff, 0xfe, 0x7b, 0]))).terminal.remedy, /UTF-8/);
});

Deno.test("a host document is bounded in size and depth", async () => {
  await plan({ host: '{"install":{}}'.padEnd(1_000_000) });
  assert.equal((await refuse('{"install":{}}'.padEnd(1_000_001))).code, "host_invalid");
  assert.equal((await refuse("[".repeat(65) + "]".repeat(65))).code, "host_invalid");
});

Deno.test("any value at any place is accepted or refused, without being quoted", async () => {
  const document = {
    "host.json": hostWith({
      a: llm,
      b: patch(stdio, { transport: { env: { T: { binding: "key" } } } }),
      c: oauth,
      d: trace,
    }, { limits: { protocol_errors: 9 } }),
    "ptc.json": {
      version: 1,
      workflow: {
        components: [{ id: "main", path: "main.clj", dependencies: ["cap"] }, { library: "cap" }],
        entry: "main/run",
      },
      input: { value: {} },
      missions: { m: { data: {}, providers: ["b"] } },
      providers: {
        workflow: [{ name: "a", config: { max_calls: 1 } }],
        mission: [{ name: "b", config: { allow: ["ws.echo"] } }],
      },
    },
  };
  const places = (value, path) => [
    path,
    ...typeof value === "object"
      ? Object.keys(value).flatMap((key) => places(value[key], [...path, key]))
      : [],
  ];
  const place = fc.constantFrom(...places(document, []).slice(1));
  const value = fc.oneof(
    fc.constantFrom("QUOKKA !", { "QUOKKA !": 1 }, ["QUOKKA !"], null, [], {}),
    fc.jsonValue({ maxDepth: 2 }),
  );
  await fc.assert(
    fc.asyncProperty(place, value, async (path, replacement) => {
      const files = structuredClone(document);
      path.slice(0, -1).reduce((at, key) => at[key], files)[path.at(-1)] = replacement;
      await plan({ files }).catch((error) => {
        assert(error instanceof PtcError, error);
        assert.doesNotMatch(JSON.stringify(error.diagnostic), /QUOKKA|undefined/);
      });
    }),
    { seed: 1, numRuns: 300 },
  );
});
