import assert from "node:assert/strict";
import { join } from "node:path";
import { withEnvelope } from "../support/envelope.ts";
import { startModelServer } from "../support/model_server.ts";
import { application, folder, ROOT } from "../support/ptc.ts";
import { sleep } from "../support/wait.ts";

const ASK = '(tool/llm-request {"messages" [{"role" "user" "content" "hi"}]})';
const SPIN = "(loop [] (recur))";
const LARGE = '(apply str (repeat 5000 "x"))';
/** A model's step that waits until the test is over. */
const never = Symbol();

/** Ends the run with the first result that is an error, as a workflow that cannot go on does. */
const strictly = (...calls) =>
  `(doseq [r [${calls.join(" ")}]]
     (when (or (= :error (:status r)) (#{:busy :limit_exceeded :evaluation_error :failed} (:outcome (:value r))))
       (fail (if (= :error (:status r)) r (:value r)))))`;
const evaluate = (source) =>
  `(tool/kernel-eval {"mission" "default" "source" ${JSON.stringify(source)}})`;
const CHECK = '(tool/kernel-check-source {"mission" "default" "source" "1"})';
const inMission = (source) => strictly(evaluate(source));
const ECHO = "(tool/s.echo {})";

/** For each limit, a value, a workflow that passes it, and what else the run needs. */
const BREACHES = {
  run_duration_ms: [150, SPIN],
  workflow_timeout_ms: [60, SPIN],
  evaluation_timeout_ms: [60, inMission(SPIN)],
  evaluation_admission_timeout_ms: [
    30,
    strictly(
      `(second (pcalls (fn [] ${evaluate('(tool/s.slow {"ms" "300"})')}) (fn [] ${
        evaluate("1")
      })))`,
    ),
    { server: true },
  ],
  parallel_timeout_ms: [60, `(pmap (fn [_] ${SPIN}) [1 2])`],
  llm_request_timeout_ms: [150, strictly(ASK), { model: [never] }],
  llm_request_output_tokens: [
    7,
    '(agent.core/run "task" {"max_turns" 1})',
    { model: [{ text: "cut", finishReason: "length" }], agent: true },
  ],
  llm_total_tokens: [12, strictly(ASK), { model: [], host: true }],
  llm_cost_microusd: [12, strictly(ASK), { model: [], host: true }],
  workflow_capability_calls: [1, strictly(ASK, ASK), { model: [{ text: "a" }] }],
  workflow_capability_calls_per_name: [1, strictly(ASK, ASK), { model: [{ text: "a" }] }],
  mission_capability_calls: [1, inMission(strictly(ECHO, ECHO)), { server: true }],
  mission_capability_calls_per_name: [1, inMission(strictly(ECHO, ECHO)), { server: true }],
  subordinate_evaluations: [1, strictly(evaluate("1"), evaluate("2"))],
  subordinate_source_checks: [1, strictly(CHECK, CHECK)],
  protocol_errors: [1, "(dotimes [_ 2] (tool/kernel-eval {}))"],
  workflow_loop_iterations: [9, SPIN, { host: true }],
  evaluation_loop_iterations: [9, inMission(SPIN), { host: true }],
  workflow_heap_words: [20_000, "(count (mapv str (range 100000)))"],
  evaluation_heap_words: [20_000, inMission("(count (mapv str (range 100000)))")],
  provider_heap_words: [100, strictly(ASK), { model: [{ text: "x".repeat(5000) }] }],
  evaluation_memory_bytes: [900, inMission(`(def kept ${LARGE})`)],
  evaluation_history_bytes: [900, inMission(LARGE)],
  entry_source_bytes: [5, "1"],
  subordinate_source_bytes: [5, inMission("(+ 1 2 3)")],
  capability_argument_bytes: [20, strictly(ASK), { model: [] }],
  capability_result_bytes: [900, strictly(ASK), { model: [{ text: "x".repeat(5000) }] }],
  terminal_result_bytes: [900, LARGE],
  event_payload_bytes: [50, "1", { private: true }],
  normal_event_count: [3, strictly(CHECK, CHECK, CHECK), { private: true }],
  normal_event_bytes: [900, strictly(CHECK, CHECK, CHECK), { private: true }],
  local_preflight_timeout_ms: [100, "1", { host: true, fixtures: 32 }],
  selection_validation_timeout_ms: [150, "1", { host: true, server: "--pages=slow" }],
  provider_cleanup_timeout_ms: [100, "1", { host: true, server: "--stubborn" }],
  doctor_connectivity_timeout_ms: [300, "1", { host: true, model: [never], doctor: true }],
};

/** It makes work wait, so that no run breaches it. */
const UNBREACHABLE = ["live_provider_tasks"];

function files(name, value, body, needs, selector) {
  const installation_revision = "v1";
  const install = {};
  if (needs.model) {
    install.model = {
      source: "llm",
      installation_revision,
      model: selector,
      usage_guarantees: { tokens: true, cost_currency: "USD" },
      pricing: { input: "1", output: "1" },
      reservation_tariff: { currency: "USD", id: "t" },
    };
  }
  for (let i = 0; i < (needs.fixtures ?? 0); i++) {
    install[`replay-${i}`] = { source: "llm_replay", installation_revision, fixtures: "f.jsonl" };
  }
  const workflow = Object.keys(install).map((name) => ({ name }));
  const mission = needs.server ? [{ name: "server" }] : [];
  const flags = typeof needs.server === "string" ? [needs.server] : [];
  const args = ["run", "-A", "--no-config", join(ROOT, "fixtures/servers/scripted.ts"), ...flags];
  install.server = {
    source: "mcp",
    installation_revision,
    transport: { type: "stdio", command: Deno.execPath(), args, grace_ms: 1000 },
    tools: { echo: { as: "s.echo", effect: "read" }, slow: { as: "s.slow", effect: "read" } },
  };
  const dependencies = needs.agent ? ["agent.core"] : [];
  const components = [{ id: "main", path: "main.clj", dependencies }]
    .concat(dependencies.map((library) => ({ library })));
  const fixture = (_, i) =>
    JSON.stringify({
      schema_version: 1,
      request_hash: `sha256:${`${i}`.padStart(64, "0")}`,
      response: { content: "a" },
    });
  return {
    ...application(body, {
      workflow: { components, entry: "main/run" },
      providers: { workflow, mission },
      missions: { default: { providers: mission.map(({ name }) => name) } },
      limits: needs.host ? {} : { [name]: value },
      events: { policy: needs.private ? "private" : "normal" },
    }),
    "ptc-host.json": { install, limits: needs.host ? { [name]: value } : {} },
    "f.jsonl": Array.from({ length: needs.fixtures ? 10_000 : 0 }, fixture).join("\n"),
  };
}

const HOSTED = ["ptc.json", "--host-config", "ptc-host.json"];

Deno.test("every limit of the host's schema has a breach below", () => {
  const schema = JSON.parse(
    Deno.readTextFileSync(join(ROOT, "schemas/ptc-host-config.schema.json")),
  );
  assert.deepEqual(
    [...Object.keys(BREACHES), ...UNBREACHABLE].sort(),
    Object.keys(schema.properties.limits.properties).sort(),
  );
});

for (const [name, [value, body, needs = {}]] of Object.entries(BREACHES)) {
  Deno.test(`a breach of ${name} names it, its value, and the file and key that raise it`, async () => {
    const over = Promise.withResolvers();
    const script = (needs.model ?? []).map((step) => step === never ? () => over.promise : step);
    await using model = startModelServer(script);
    using app = folder(files(name, value, body, needs, model.selector));
    const command = needs.doctor
      ? ["doctor", ...HOSTED, "--connect"]
      : ["run", ...HOSTED, "--private-output", "out.json"];
    const { code, stderr, envelope } = await withEnvelope(app, command);
    over.resolve({});
    assert.notEqual(code, 0);
    assert.match(envelope.error.message, new RegExp(`${name} \\(${value}\\)`), stderr);
    const file = needs.host ? "ptc-host\\.json" : "ptc\\.json";
    assert.match(stderr, new RegExp(`fix: .*limits\\.${name}.*${file}`));
  });
}

Deno.test("live_provider_tasks bounds the calls in flight", async () => {
  let [now, most] = [0, 0];
  const slowly = async () => {
    most = Math.max(most, ++now);
    await sleep(50);
    now--;
    return { text: "a" };
  };
  await using model = startModelServer(Array(6).fill(slowly));
  const body = `(mapv :status (pmap (fn [_] ${ASK}) (range 6)))`;
  using app = folder(files("live_provider_tasks", 2, body, { model: [] }, model.selector));
  const { stdout } = await app.ptc(["run", ...HOSTED]);
  assert.deepEqual(JSON.parse(stdout), Array(6).fill("ok"));
  assert(most <= 2, `${most} calls were in flight`);
});
