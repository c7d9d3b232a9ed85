import assert from "node:assert/strict";
import * as fc from "fast-check";
import { answerQuery, Evidence } from "../../lib/evidence/mod.ts";
import { canonicalJson, sha256Hex, stringifyJson } from "../../lib/json/mod.ts";
import { answer, model } from "../kernel/support.ts";
import { sleep } from "../support/wait.ts";
import { capture, evalSource, record } from "./support.ts";

const ask = `(tool/llm-request {"messages" [{"role" "user" "content" "hi"}]})`;
const usages = [{ input: 3, output: 1, costMicrousd: 7 }, { input: 4, output: 2 }];
const files = {};
for (
  const [id, body, setup] of [
    ["first", evalSource(`(doseq [n (range 30)] (tool/echo {:n n :text "blåbär"}))`)],
    ["second", `(fail {:kind "timeout"})`, {
      labels: { name: "nightly", tags: { stage: "failed" } },
    }],
    ["third", `(do ${ask} ${ask} (apply str (repeat 9000 "x")))`, {
      providers: [model("m", () => answer({ content: "" }, usages.shift()))],
    }],
  ]
) {
  Object.assign(files, (await record(id, body, setup)).files);
  await sleep(3);
}
const { evidence, traces, inspection } = await capture(files);
const ids = async (options) => (await evidence.runs(options)).items.map((run) => run.run_id);

Deno.test("runs are listed newest first, and filtered by their metadata", async () => {
  const second = evidence.open("second").run;
  assert.deepEqual(await ids(), ["third", "second", "first"]);
  for (const filter of [{ status: "error" }, { name: "nightly" }, { name: second.name }]) {
    assert.deepEqual(await ids(filter), ["second"]);
  }
  assert.deepEqual(await ids({ tags: { stage: "failed" }, run_id: "second" }), ["second"]);
  assert.deepEqual(await ids({ bundle: second.workflow_prelude.hash }), ["second"]);
  assert.deepEqual(await ids({ provider: "m" }), ["third"]);
  assert.deepEqual(await ids({ from: second.start_timestamp }), ["third", "second"]);
  assert.deepEqual(await ids({ to: second.start_timestamp }), ["second", "first"]);
  const { duration_ms: _, ...summary } = (await evidence.runs({ run_id: "second" })).items[0];
  assert.deepEqual(summary, {
    run_id: "second",
    status: "error",
    llm_calls: 0,
    evaluations: 1,
    terminal_reason: "explicit_failure",
    complete: true,
    truncated: false,
  });
});

Deno.test("a reader can verify a connector snapshot from its own members", async () => {
  const [{ provider, snapshot_hash, ...identity }] = evidence.open("third").run.connector_snapshots;
  assert.deepEqual([provider, identity.declaration.authorization_mode], ["m", "none"]);
  assert.equal(await sha256Hex(canonicalJson(identity)), snapshot_hash);
});

Deno.test("a usage total is given only if every answer reported its part", () => {
  assert.deepEqual(evidence.open("third").run.llm_usage_total, { input: 7, output: 3 });
});

Deno.test("pages of any size add up to the collection, and none passes the ceiling", async () => {
  const sizes = [fc.integer({ min: 1, max: 40 }), fc.integer({ min: 700, max: 9000 })];
  const property = fc.asyncProperty(...sizes, async (limit, maxBytes) => {
    const bounded = new Evidence(traces, inspection, maxBytes);
    const all = [];
    let cursor = null;
    do {
      const page = await bounded.read("first", { collection: "capability_calls", limit, cursor });
      assert(Buffer.byteLength(stringifyJson(page)) <= maxBytes && page.items.length <= limit);
      all.push(...page.items.map((call) => call.arguments.n));
      assert.deepEqual([page.omitted_count, page.truncated], [30 - all.length, all.length < 30]);
      cursor = page.next_cursor;
    } while (cursor);
    assert.deepEqual(all, [...Array(30).keys()]);
  });
  await fc.assert(property, { seed: 7, numRuns: 40 });
});

Deno.test("158 bytes hold an empty page, and what does not fit says how to go on", async () => {
  const tiny = new Evidence(traces, inspection, 158);
  assert.deepEqual((await tiny.runs({ run_id: "none" })).items, []);
  const { message, reason } = await tiny.runs().catch((error) => error);
  assert.equal(reason, "result_limit_exceeded");
  assert.deepEqual(await ids({ cursor: /cursor (\S+)/.exec(message)[1] }), ["second", "first"]);
  assert.equal(evidence.open("third").result.value.length, 9000);
  assert.deepEqual(new Evidence(traces, inspection, 9000).open("third").result, {
    "available?": false,
    reason: "result_limit_exceeded",
  });
});

Deno.test("a cursor serves only its own query of its own capture", async () => {
  const { next_cursor: cursor } = await evidence.runs({ limit: 1 });
  assert.deepEqual(await ids({ cursor, view: "full", limit: 5 }), ["second", "first"]);
  await assert.rejects(evidence.runs({ cursor, status: "ok" }), { reason: "invalid_query" });
  const activity = { collection: "activity", cursor };
  await assert.rejects(evidence.read("first", activity), { reason: "invalid_query" });
  await assert.rejects(new Evidence(traces).runs({ cursor }), { reason: "source_changed" });
});

Deno.test("a mistaken query is refused with the choices, not answered with nothing", async () => {
  const read = (options) => ["x.read", { run_id: "first", collection: "activity", ...options }];
  const cases = [
    [["x.runs", { staus: "ok" }], /did you mean status/],
    [["x.runs", { status: "failed" }], /one of ok, error, incomplete/],
    [["x.runs", { from: "yesterday" }], /a time like/],
    [["x.runs", { limit: 1001 }], /from 1 to 1000/],
    [["x.open", { run_id: "first", view: "full" }], /one of run_id/],
    [read({ collection: "turn" }), /did you mean turns/],
    [read({ constructor: "x" }), /a filter of activity must be/],
    [read({ evaluation_id: null }), /evaluation_id must be a string/],
  ];
  for (const [[name, args], why] of cases) {
    const { reason, details } = await answerQuery(evidence, name, JSON.stringify(args));
    assert.equal(reason, "invalid_request");
    assert.match(details, why);
  }
  assert.equal((await answerQuery(evidence, "x.open", '{"run_id":"no"}')).reason, "not_found");
});

Deno.test("without an inspection source only activity can be read", async () => {
  const tracesOnly = new Evidence(traces);
  const { collections, result } = tracesOnly.open("third");
  const available = collections.filter((it) => it["available?"]).map((it) => it.name);
  assert.deepEqual([available, result["available?"]], [["activity"], false]);
  const refused = tracesOnly.read("third", { collection: "model_exchanges" });
  await assert.rejects(refused, { reason: "evidence_unavailable" });
});
