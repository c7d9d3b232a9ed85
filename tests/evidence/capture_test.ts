import assert from "node:assert/strict";
import { readMembers } from "../../lib/evidence/folder.ts";
import { captureTraces, skimTrace } from "../../lib/evidence/mod.ts";
import { folder } from "../support/ptc.ts";
import { capture, edited, evalSource, record } from "./support.ts";

const BODY = `(:value ${evalSource(`(return (tool/echo {:note "påsk"}))`)})`;
const [good, other] = [await record("good", BODY), await record("other", BODY)];
const find = (lines, type) => lines.findLast((line) => (line.type ?? line.record_type) === type);

Deno.test("a trace that no run could have written is isolated, and says why", async () => {
  const edit = (change) => edited(other.trace, change);
  const cases = [
    ["", /is empty/],
    ["not json\n", /line 1: it is not JSON/],
    [other.trace.slice(0, -30), /line 10: it is not JSON, or is cut short/],
    [edit((lines) => lines.shift()), /run-started must come first/],
    [edit((lines) => lines.splice(4, 2)), /events are missing/],
    [edit((lines) => lines.push({ ...lines[1], sequence: 99 })), /follows run-stopped/],
    [edit((lines) => lines[3].sequence = 1), /line 4: its sequence/],
    [edit((lines) => lines[2].schema_version = 1), /schema_version is not 2/],
    [edit((lines) => delete lines[3].data.mission_name), /mission_name/],
    [edit((lines) => lines[3].data.parent_evaluation_id = "capability-3"), /its parent/],
    [edit((lines) => lines[5].data.name = "broken"), /contradicts its start/],
    [edit((lines) => lines[0].data.workflow_prelude.dependency_indices[0] = [1]), /components/],
    [edit((lines) => lines[9].data.usage.events_dropped = { x: 1 }), /disagree/],
  ];
  for (const [text, why] of cases) {
    const { evidence } = await capture({ ...good.files, "traces/other.jsonl": text });
    const { items, isolated_files } = await evidence.runs();
    assert.deepEqual([items.map((run) => run.run_id), isolated_files], [["good"], 1]);
    assert.throws(() => evidence.open("other"), why);
  }
});

Deno.test("files that claim one run are all isolated, and the others stay", async () => {
  const sameTraceId = other.trace.replaceAll('"run_id":"other"', '"run_id":"twin"');
  for (
    const rival of [
      { "traces/copy.jsonl": other.trace },
      { "traces/other.private.jsonl": other.trace },
      { "traces/twin.jsonl": sameTraceId },
    ]
  ) {
    const { traces } = await capture({ ...good.files, ...other.files, ...rival }, {
      private: true,
    });
    assert.deepEqual([[...traces.runs.keys()], traces.isolated.length], [["good"], 2]);
  }
});

Deno.test("a trace cut at the end of a line is a run that is incomplete", async () => {
  const cut = edited(good.trace, (lines) => lines.splice(5));
  const { evidence } = await capture({ "traces/good.jsonl": cut });
  const [{ status, complete, duration_ms }] = (await evidence.runs()).items;
  assert.deepEqual([status, complete, duration_ms], ["incomplete", false, null]);
});

Deno.test("a BOM, CRLF and blank lines change nothing", async () => {
  const saved = (text) => `\ufeff\r\n${text.replaceAll("\n", "\r\n  \r\n")}`;
  const files = Object.fromEntries(Object.entries(good.files).map(([k, v]) => [k, saved(v)]));
  const [clean, windows] = [await capture(good.files), await capture(files, { runId: "good" })];
  assert.deepEqual(windows.evidence.open("good").result, clean.evidence.open("good").result);
  using dir = folder(files);
  assert.equal(skimTrace(dir.path("traces/good.jsonl")).brief.status, "ok");
});

Deno.test("an ordinary capture counts private traces, and reads neither them nor links", async () => {
  using dir = folder({ "t/other.private.jsonl": other.trace, "outside.jsonl": good.trace });
  Deno.symlinkSync(dir.path("outside.jsonl"), dir.path("t/good.jsonl"));
  const ordinary = await captureTraces(dir.path("t"), { private: false });
  assert.deepEqual([ordinary.runs.size, ordinary.excluded, ordinary.isolated.length], [0, 1, 1]);
  const all = await captureTraces(dir.path("t"), { private: true });
  assert.deepEqual([all.runs.get("other").summary.source, all.excluded], ["private", 0]);
});

Deno.test("a folder over its ceilings is refused whole", async () => {
  const files = { ...good.files, ...other.files };
  await assert.rejects(capture(files, { maxBytes: good.trace.length }), /max_source_bytes is/);
  await assert.rejects(capture(files, { maxFiles: 1 }), /2 inspection files, and max_files is 1/);
  const { inspection } = await capture(files, { maxFiles: 1, runId: "good" });
  assert.deepEqual([...inspection.runs.keys()], ["good"]);
});

Deno.test("a folder that changes while it is read is read again, and at last refused", () => {
  using dir = folder();
  let text = "";
  const growing = () => (dir.write("a.jsonl", text += "x"), ["a.jsonl"]);
  assert.throws(() => readMembers(dir.dir, growing, 100), { reason: "source_changed" });
  const listings = [[], ["a.jsonl"]];
  const members = readMembers(dir.dir, () => listings.shift() ?? ["a.jsonl"], 100);
  assert.deepEqual(members.map(({ name }) => name), ["a.jsonl"]);
});

Deno.test("an inspection file that its trace does not bear out is isolated", async () => {
  const edit = (change) => edited(good.inspection, change);
  const cases = [
    [edit((all) => find(all, "evaluation-source").payload.source = "(return 1)"), /altered/],
    [edit((all) => find(all, "run-result").payload.value = 1), /altered/],
    [edit((all) => find(all, "run-result").payload.result_hash = "x"), /not the trace's/],
    [edit((all) => find(all, "capability-input").payload.name = "other"), /contradicts/],
    [edit((all) => find(all, "prelude-source").correlation.component_id = "x"), /not list/],
    [edit((all) => all.splice(all.indexOf(find(all, "capability-input")), 1)), /has no capab/],
    [edit((all) => all.push({ ...all[0], sequence: 99 })), /repeats/],
    [edit((all) => all[0].record_type = "toString"), /no known type/],
    [good.inspection.replaceAll("capability-5", "capability-50"), /trace does not have/],
    [good.inspection.slice(0, -9), /cut short/],
  ];
  for (const [text, why] of cases) {
    const files = { ...good.files, ...other.files, "inspection/good.inspection.jsonl": text };
    const { evidence } = await capture(files);
    await assert.rejects(evidence.read("good", { collection: "turns" }), why);
    assert.equal(evidence.items("good", "activity").length, 10);
    assert.equal(evidence.items("other", "capability_calls").length, 1);
  }
});

Deno.test("the records of a private run need a capture of private traces", async () => {
  const files = {
    "traces/good.private.jsonl": good.trace,
    "inspection/x.inspection.jsonl": good.inspection,
  };
  assert.equal((await capture(files)).inspection.runs.size, 0);
  assert.equal((await capture(files, { private: true, runId: "good" })).inspection.runs.size, 1);
});

Deno.test("skimming a long trace agrees with reading all of it", async () => {
  const long = await record("long", evalSource("(doseq [n (range 50)] (tool/echo {:n n}))"));
  using dir = folder(long.files);
  const { brief } = skimTrace(dir.path("traces/long.jsonl"));
  const { summary } = (await capture(long.files)).traces.runs.get("long");
  assert(long.trace.length > 20_000);
  assert.deepEqual({ ...summary, ...brief }, summary);
  assert.deepEqual([brief.subordinate_evaluations, summary.mission_capability_calls], [1, 50]);
  dir.write("traces/long.jsonl", long.trace.slice(0, -5));
  assert.throws(() => skimTrace(dir.path("traces/long.jsonl")), /cut short/);
});
