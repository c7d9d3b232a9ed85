import assert from "node:assert/strict";
import { failure, workflow } from "./support.ts";

const value = async (...args) => (await workflow(...args)).value;

Deno.test("kernel evaluates programs and text, with and without parameters", async () => {
  const body = `(mapv :value [(kernel/eval "default" (program (return 1)))
    (kernel/eval-with "default" (program (inc data/params)) 1)
    (kernel/eval-source "default" "(inc *1)")
    (kernel/eval-source-with "default" "(:n data/params)" {"n" 4})])`;
  assert.deepEqual(await value(body), [1, 2, 3, 4]);
});

Deno.test("kernel checks source without running it, and passes errors on", async () => {
  const body = `[(:outcome (kernel/check-source "default" "(def a 1)"))
    (:outcome (kernel/check-source "default" "a"))
    (:outcome (kernel/check-terminal-source "default" "1"))
    (:outcome (kernel/check-terminal-source "default" "(fail 1)"))
    (:reason (kernel/eval-source "other" "1"))]`;
  assert.deepEqual(await value(body), ["valid", "invalid", "invalid", "valid", "unknown_mission"]);
});

Deno.test("llm/request gives the response, or the error as a value", async () => {
  const ask = `(llm/request {"messages" [{"role" "user" "content" "Hi"}]})`;
  const script = [{ content: "Hello" }, failure("unavailable")];
  assert.deepEqual(await value(`[(:content ${ask}) (:status ${ask})]`, script), ["Hello", "error"]);
});

Deno.test("result, agent.retry, runtime and workflow.event give their documented values", async () => {
  const run = await workflow(`[(map result/ok? [(result/ok nil) (result/error :a :b) 1])
    (map #(agent.retry/retry? % 2) [0 1])
    (map #(agent.retry/backoff-ms % {}) [0 1 100])
    [(:subordinate_evaluations (runtime/usage)) (:subordinate_evaluations (runtime/remaining))]
    (map #(:status (workflow.event/annotate "progress" {:stage %})) ["planning" "zebra"])]`);
  assert.deepEqual(run.value, [[true, false, false], [true, false], [100, 200, 5000], [0, 128], [
    "ok",
    "error",
  ]]);
  assert.deepEqual(run.annotations, [{ stage: "planning" }]);
});

Deno.test("cap lists and describes a mission's capabilities", async () => {
  const body = `(:value (kernel/eval "default"
    (program [(count (cap/list)) (:effect (cap/describe "store.put"))])))`;
  const missions = { default: { components: [{ library: "cap" }] } };
  assert.deepEqual(await value(body, [], { tools: true, missions }), [4, "write"]);
});

const page = (items, next_cursor, snapshot_hash = "h") => ({ items, next_cursor, snapshot_hash });
const fold = (pages, opts) =>
  workflow(`(cap/fold-pages #(get (:pages input) (or % "first")) + 0 (:opts input))`, [], {
    input: { pages, opts },
  });

Deno.test("fold-pages stops at its bound and resumes from there", async () => {
  const pages = { first: page([1, 2], "b"), b: page([], "c"), c: page([4], null) };
  const done = { "complete?": true, next_cursor: null, snapshot_hash: "h" };
  assert.deepEqual((await fold(pages, { max_pages: 3 })).value, { ...done, value: 7, pages: 3 });
  const { value: part } = await fold(pages, { max_pages: 2 });
  assert.deepEqual([part.value, part["complete?"], part.next_cursor], [3, false, "c"]);
  const resumed = await fold(pages, { max_pages: 9, cursor: "c", snapshot_hash: "h" });
  assert.deepEqual(resumed.value, { ...done, value: 4, pages: 1 });
});

Deno.test("fold-pages fails rather than give a wrong total", async () => {
  const max_pages = 9;
  for (
    const [pages, opts, reason] of [
      [{ first: page([1], null) }, {}, /invalid_max_pages/],
      [{ b: page([1], null) }, { max_pages, cursor: "b" }, /missing_snapshot_hash/],
      [{ first: { items: [1], snapshot_hash: "h" } }, { max_pages }, /invalid_page/],
      [{ first: page([1], "b"), b: page([1], null, "other") }, { max_pages }, /snapshot_changed/],
      [{ first: page([1], "b"), b: page([1], "b") }, { max_pages }, /cursor_cycle/],
    ]
  ) assert.match((await fold(pages, opts)).diagnostic.terminal.detail, reason);
});
