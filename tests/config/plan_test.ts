import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import { withDigests } from "../../lib/config/mod.ts";
import {
  hostWith,
  http,
  llm,
  oauth,
  patch,
  plan,
  planWith,
  refusal,
  stdio,
  trace,
} from "./helpers.ts";

const writer = patch(stdio, {
  tools: { put: { as: "ws.put", effect: "write", model_visible: true } },
});
const privateTrace = { ...trace, source: "ptc_private_trace_snapshot" };
const inspection = { ...trace, source: "ptc_inspection_snapshot" };
const digests = async (planning) => (await withDigests(await planning)).application.digests;

function selectAll(install, destination = "mission", config = undefined, app = {}) {
  const providers = { [destination]: Object.keys(install).map((name) => ({ name, config })) };
  return plan({ host: hostWith(install), app: { providers, ...app } });
}

Deno.test("a selection narrows tools, visibility and ceilings", async () => {
  const { selections } = await planWith(writer, { allow: ["ws.put", "ws.echo"], timeout_ms: 100 });
  assert.deepEqual(selections[0].config, {
    allow: ["ws.echo", "ws.put"],
    model_visible: ["ws.put"],
    timeout_ms: 100,
    max_result_bytes: 1_000_000,
  });
  const model = await planWith(patch(llm, { params: { max_tokens: 9000 } }), { max_calls: 2 }, {
    app: { limits: { llm_request_timeout_ms: 500 } },
  });
  assert.partialDeepStrictEqual(model.application.providers[0], {
    timeoutMs: 500,
    model: { maxCalls: 2, maxTokens: 4096 },
  });
});

Deno.test("a selection can never widen its installation", async () => {
  // deno-fmt-ignore
  for (const [installation, config] of [
    [writer, undefined],
    [writer, { allow: [] }],
    [writer, { allow: ["put"] }],
    [writer, { allow: ["ws.echo"], model_visible: ["ws.put"] }],
    [stdio, { model_visible: ["ws.echo"] }],
    [stdio, { timeout_ms: 5001 }],
    [stdio, { timeout_ms: null }],
    [stdio, { command: "sh" }],
    [patch(llm, { ceilings: { max_calls: 5 } }), { max_calls: 6 }],
    [llm, { max_tokens: 1 }],
    [trace, { expose: "no" }],
  ]) assert.equal((await refusal(planWith(installation, config))).code, "selection_invalid");
});

Deno.test("selections must be installed, rightly placed and consistent", async () => {
  // deno-fmt-ignore
  for (const [code, attempt] of [
    ["provider_unknown", () => planWith(llm, {}, { options: { hostConfig: undefined } })],
    ["provider_unknown", () => plan({ app: { providers: { mission: [{ name: "constructor" }] } } })],
    ["placement_denied", () => selectAll({ llm })],
    ["placement_denied", () => selectAll({ stdio }, "workflow")],
    ["selection_invalid", () => selectAll({ a: llm, b: llm }, "workflow", { default: true })],
    ["selection_invalid", () => selectAll({ stdio, http }, "mission", {}, { missions: { m: { providers: ["stdio", "http"] } } })],
    ["dependency_invalid", () => selectAll({ inspection })],
    ["dependency_invalid", () => selectAll({ inspection, a: trace, b: privateTrace })],
    ["data_policy_denied", () => selectAll({ stdio, b: privateTrace })],
    ["data_policy_denied", () => planWith(stdio, {}, { options: { privateInput: "ptc.json" } })],
  ]) assert.equal((await refusal(attempt)).code, code);
});

Deno.test("private data forces the private event policy", async () => {
  const { application, dataClass, selections } = await selectAll({ inspection, trace });
  assert.deepEqual([dataClass, application.events.policy, selections[0].config.trace], [
    "private_inspection",
    "private",
    "trace",
  ]);
});

Deno.test("the kernel's part holds no secret, endpoint, command or host path", async () => {
  const host = {
    credentials: { key: { literal: "canary" } },
    install: {
      a: { ...llm, model: "openai-compat:https://canary.example.com|m" },
      b: patch(stdio, { transport: { command: "canary", env: { T: { binding: "key" } } } }),
      c: patch(http, { transport: { endpoint: "https://canary.example.com" } }),
      d: { ...trace, directory: "canary" },
    },
  };
  const providers = {
    workflow: [{ name: "a" }],
    mission: ["b", "c", "d"].map((name) => ({ name })),
  };
  const { application, hostDir } = await withDigests(await plan({ host, app: { providers } }));
  assert.equal(application.providers.length, 4);
  assert.doesNotMatch(JSON.stringify(application), new RegExp(`canary|${hostDir}`));
});

Deno.test("the installation digest follows its documented encoding", async () => {
  const payload =
    '["object",[["accepts_data",["array",[["string","normal"],["string","private_inspection"]]]],' +
    '["ceilings",["object",[["max_result_bytes",["integer","1048576"]],["max_source_bytes",["integer","8000000"]]]]],' +
    '["data_class",["string","normal"]],["directory",["string","traces"]],["source",["string","ptc_trace_snapshot"]]]]';
  const length = Uint8Array.fromHex(payload.length.toString(16).padStart(16, "0"));
  const hash = createHash("sha256").update("ptc.installation-config.v1\0").update(length).update(
    payload,
  );
  assert.equal(
    (await digests(planWith(trace))).installations.zebra,
    `sha256:${hash.digest("hex")}`,
  );
});

Deno.test("the installation digest changes with the declaration alone", async () => {
  // deno-fmt-ignore
  for (const [base, change, same] of [
    [llm, { installation_revision: "v2", cache: false, params: {}, structured_output_mode: "unsupported" }, true],
    [oauth, { transport: { oauth: { scope_ceiling: ["docs.write", "docs.read"] } } }, true],
    [llm, { params: { temperature: 0 } }, false],
    [patch(stdio, { transport: { args: ["a", "b"] } }), { transport: { args: ["b", "a"] } }, false],
  ]) {
    const [before, after] = [await digests(planWith(base)), await digests(planWith(patch(base, change)))];
    assert.equal(before.installations.zebra === after.installations.zebra, same);
  }
});

Deno.test("application digests cover code and limits, and not the transport", async () => {
  const base = await digests(planWith(stdio));
  // deno-fmt-ignore
  for (const [change, expected] of [
    [{ host: { install: { zebra: { transport: { command: "other" } } }, limits: { doctor_connectivity_timeout_ms: 100 } } }, [true, true]],
    [{ host: { limits: { provider_cleanup_timeout_ms: 100 } } }, [true, false]],
    [{ files: { "main.clj": "(ns other)" } }, [false, false]],
  ]) {
    const { content, effective } = await digests(planWith(stdio, undefined, change));
    assert.deepEqual([content === base.content, effective === base.effective], expected);
  }
});

Deno.test("an env file is planned only when a selection binds an env credential", async () => {
  const options = { envFile: "vars.env" };
  assert.equal((await planWith(stdio, {}, { options })).envFile, null);
  assert.match((await planWith(llm, {}, { options })).envFile.path, /vars\.env$/);
});
