import assert from "node:assert/strict";
import { sha256Hex } from "../../lib/json/mod.ts";
import { answer, model, run, server } from "./support.ts";

const providers = [server({ "srv.echo": { call: answer } })];
const calls = (count) =>
  `(:value (kernel/eval-source "default"
     "(return (mapv (fn [_] (tool/srv.echo {:s \\"canary\\"})) (range ${count})))"))`;

Deno.test("a trace nests evaluations and calls, and holds no payload", async () => {
  const labels = { name: "canary", tags: { mode: "agent" } };
  const { events, trace, result } = await run(calls(1), { providers, labels });
  assert.deepEqual(
    events.map(({ type, data }) => `${type} ${data.name ?? data.environment ?? ""}`),
    [
      "run-started ",
      "evaluation-started workflow",
      "capability-started kernel-eval",
      "evaluation-started mission",
      "capability-started srv.echo",
      "capability-stopped srv.echo",
      "evaluation-stopped mission",
      "capability-stopped kernel-eval",
      "evaluation-stopped workflow",
      "run-stopped ",
    ],
  );
  events.forEach(({ sequence, timestamp, data }, i) => {
    assert.equal(sequence, i + 1);
    assert.match(timestamp, /^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d\.\d{6}Z$/);
    assert.equal(data.mission_name, data.environment === "mission" ? "default" : undefined);
  });
  assert.equal(events[3].data.parent_evaluation_id, events[1].data.evaluation_id);
  const { component_ids, dependency_indices } = events[0].data.workflow_prelude;
  assert.deepEqual([component_ids, dependency_indices], [["cap", "kernel", "main"], [[], [], [
    0,
    1,
  ]]]);
  assert.equal(events.at(-1).data.result_hash, `sha256:${await sha256Hex(result)}`);
  assert.match(result, /canary/);
  assert.doesNotMatch(trace, /canary/);
});

Deno.test("a model call's events carry its alias and usage", async () => {
  const call = () => answer({ content: "canary", finish_reason: "stop" }, { input: 3, output: 4 });
  const { events, trace } = await run(
    `(tool/llm-request {"messages" [{"role" "user" "content" "canary"}]})`,
    { providers: [model("m", call)] },
  );
  const { alias, installation_revision, usage, finish_reason } = events[3].data;
  assert.deepEqual(
    [alias, installation_revision, usage, finish_reason],
    ["m", "v1", { input: 3, output: 4 }, "stop"],
  );
  assert.doesNotMatch(trace, /canary/);
});

Deno.test("a normal trace stays within its ceilings, and counts what it dropped", async () => {
  for (
    const limits of [{ normal_event_count: 10 }, { normal_event_bytes: 6000 }, {
      event_payload_bytes: 200,
    }]
  ) {
    const streamed = [];
    const options = { onEvent: (event) => streamed.push(event) };
    const { ok, events, trace, usage } = await run(calls(20), { providers, limits, options });
    assert.ok(ok);
    assert.ok(events.length <= (limits.normal_event_count ?? Infinity));
    assert.ok(trace.length <= (limits.normal_event_bytes ?? Infinity));
    const [marker, stopped] = events.slice(-2);
    assert.deepEqual([marker.type, stopped.type], ["events-dropped", "run-stopped"]);
    assert.deepEqual(marker.data.counts, usage.events_dropped);
    assert.deepEqual(stopped.data.usage.events_dropped, usage.events_dropped);
    const dropped = Object.values(usage.events_dropped).reduce((a, b) => a + b);
    assert.deepEqual([events.length + dropped, streamed.length], [49, 49]);
  }
});

Deno.test("a private run fails rather than drop an event, and makes no unrecorded call", async () => {
  const within = (normal_event_count) =>
    run(calls(3), { providers, limits: { normal_event_count }, events: { policy: "private" } });
  assert.equal((await within(14)).ok, true);
  for (const [count, made] of [[13, 3], [6, 1]]) {
    const { diagnostic, events, seen } = await within(count);
    assert.equal(diagnostic.code, "event_capture_limit_exceeded");
    assert.ok(diagnostic.message.includes(`normal_event_count (${count})`));
    assert.deepEqual([events.at(-1).data.outcome, seen.calls.length], ["error", made]);
  }
});

Deno.test("annotations come from a closed vocabulary", async () => {
  const { value, events, trace } = await run(
    `(map (fn [[type data]] (:status (tool/workflow-annotate {:type type :data data})))
       [[:progress {:stage :planning}]
        ["agent-action" {:turn 0 :kind "tool-call" :phase 1 :phase-turn 0 :mission "default"}]
        ["progress" {:stage "canary"}]
        ["progress" {:stage "started" :note "canary"}]
        ["canary" {}]
        ["agent-action" {:turn 0 :kind "tool-call" :phase 1}]])`,
  );
  assert.deepEqual(value, ["ok", "ok", "error", "error", "error", "error"]);
  const annotations = events.filter(({ type }) => type === "workflow-annotation");
  assert.deepEqual(annotations.map(({ data }) => data.annotation_type), [
    "progress",
    "agent-action",
  ]);
  assert.doesNotMatch(trace, /canary/);
});
