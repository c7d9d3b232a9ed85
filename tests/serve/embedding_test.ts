import assert from "node:assert/strict";
import { join } from "node:path";
import { atDeadline } from "../../lib/lisp/runtime/deadline.ts";
import { open, PtcError } from "../../lib/mod.ts";
import { requestHash } from "../../providers/replay/mod.ts";
import { isEnvelope } from "../support/envelope.ts";
import { startModelServer } from "../support/model_server.ts";
import { application, finished, folder, ROOT } from "../support/ptc.ts";
import { asking, project, SPIN, until, withTools } from "./support.ts";

const openIn = (files, options = {}) =>
  open(files.path("ptc.json"), {
    hostConfig: files.list().includes("host.json") ? files.path("host.json") : undefined,
    ...options,
  });

/** Records the workers that are started, so that a test can make one crash or fall silent. */
function recordWorkers() {
  const Original = globalThis.Worker;
  const started = [];
  globalThis.Worker = class extends Original {
    constructor(url, options) {
      super(url, options);
      started.push({ url: String(url), worker: this });
    }
  };
  const of = (entry) => started.filter(({ url }) => url.includes(entry)).map((it) => it.worker);
  return {
    crash: (entry) => of(entry).forEach((it) => it.postMessage(["call", 0, "no such method", []])),
    silence: (entry) => of(entry).forEach((it) => it.terminate()),
    [Symbol.dispose]: () => void (globalThis.Worker = Original),
  };
}

/** A model's answer that never ends, and whether its reader has gone. */
function endlessAnswer() {
  const body = new ReadableStream({
    start: (stream) => stream.enqueue(new Uint8Array([32])),
    cancel: () => void (answer.dropped = true),
  });
  const answer = { response: new Response(body), dropped: false };
  return answer;
}

/** Runs `code`, with `open` imported, as a program of its own in `files`. */
function embed(files, code, flags) {
  files.write("embed.ts", `import { open } from "${join(ROOT, "lib/mod.ts")}";\n${code}`);
  const args = ["run", "-A", "--no-lock", ...flags, "embed.ts"];
  const options = { args, cwd: files.dir, stdout: "piped", stderr: "piped" };
  return finished(new Deno.Command(Deno.execPath(), options).spawn());
}

Deno.test("concurrent runs each get the answer to their own input", async () => {
  using files = folder(application("(* 2 (get input :n 21))"));
  await using app = await openIn(files);
  const results = await Promise.all(Array.from({ length: 500 }, (_, n) => app.run({ n })));
  assert.deepEqual(results.map(({ value }) => value), results.map((_, n) => 2 * n));
  assert.equal(new Set(results.map(({ runRef }) => runRef)).size, 500);
  assert.equal({ ...await app.run() }.value, 42);
});

Deno.test("numbers cross exactly, and what JSON would spoil is refused", async () => {
  using files = folder(application("(update input :n inc)"));
  await using app = await openIn(files);
  assert.deepEqual((await app.run({ n: 2n ** 64n, x: 0.5 })).value, { n: 2n ** 64n + 1n, x: 0.5 });
  assert.equal((await app.run('{"n":1.0}')).json, '{"n":2.0}');
  const cyclic = {};
  cyclic.self = cyclic;
  for (const input of [{ n: NaN }, { n: new Map() }, { n() {} }, cyclic, [1], null]) {
    assert.equal((await app.run(input)).error.code, "input_invalid");
  }
});

Deno.test("open refuses what no run could do, but not a placeholder input", async () => {
  using ungranted = folder(application("(tool/missing {})"));
  await assert.rejects(openIn(ungranted), (error) => {
    return error instanceof PtcError && error.diagnostic.code === "capability_requirement_missing";
  });
  using files = folder({
    ...application("(:n input)", { contracts: { input_schema: { path: "in.json" } } }),
    "in.json": { type: "object", properties: { n: { type: "integer" } }, required: ["n"] },
  });
  await using app = await openIn(files);
  assert.equal((await app.run()).error.code, "input_contract_failed");
  assert.equal((await app.run({ n: 1 })).value, 1);
});

Deno.test("a signal ends its own run, while spinning runs leave room for others", async () => {
  using files = folder(application(`(if (:spin input) ${SPIN} "quick")`));
  await using app = await openIn(files);
  const controller = new AbortController();
  const spinning = Array.from({ length: 6 }, () => app.run({ spin: true }, controller));
  assert.equal((await app.run({})).value, "quick");
  controller.abort();
  for (const { error } of await Promise.all(spinning)) assert.equal(error.code, "run_interrupted");
  const unstarted = JSON.parse((await app.run({}, controller)).envelope);
  assert.deepEqual(unstarted.execution, { state: "not_started" });
});

Deno.test("events reach the callback in order, and its exception the caller", async () => {
  using files = folder(application(`(when (:spin input) ${SPIN})`));
  await using app = await openIn(files);
  const events = [];
  const { runRef } = await app.run({}, { onEvent: (event) => events.push(event) });
  assert.deepEqual(
    events.map(({ type, run_id }) => [type, run_id]),
    ["run-started", "evaluation-started", "evaluation-stopped", "run-stopped"]
      .map((type) => [type, runRef]),
  );
  const onEvent = () => assert.fail("from the listener");
  await assert.rejects(app.run({ spin: true }, { onEvent }), /from the listener/);
});

Deno.test("quotas and replay cursors start afresh in each run", async () => {
  const request = { messages: [{ role: "user", content: "next" }] };
  const ask = `(let [r (tool/llm-request ${JSON.stringify(request).replace(/[:,]/g, " ")})]
    (or (:content (:value r)) (:reason r)))`;
  const responses = [{ content: "one" }, { content: "two" }, { content: "three" }];
  const model = { source: "llm_replay", installation_revision: "v1", fixtures: "replay.jsonl" };
  using files = folder({
    ...application(`[${ask} ${ask} ${ask}]`, {
      providers: { workflow: [{ name: "model", config: { max_calls: 2 } }] },
    }),
    "host.json": { install: { model } },
    "replay.jsonl": JSON.stringify(
      { schema_version: 1, request_hash: await requestHash(request), responses },
    ),
  });
  await using app = await openIn(files);
  for (const { value } of await Promise.all(Array.from({ length: 20 }, () => app.run()))) {
    assert.deepEqual(value, ["one", "two", "capability_quota"]);
  }
});

Deno.test("runs share their application's server, and no mission state", async () => {
  using files = folder(withTools());
  await using first = await openIn(files);
  await using second = await openIn(files);
  const pid = async (app) => (await app.run({ program: "(:pid (:value (tool/s.pid {})))" })).value;
  assert.equal(await pid(first), await pid(first));
  assert.notEqual(await pid(first), await pid(second));
  assert((await first.run({ program: "(def kept 1) kept" })).ok);
  assert.match((await first.run({ program: "kept" })).error.terminal.detail, /kept/);
});

Deno.test("a private run's value and events need revealPrivate", async () => {
  using files = folder(application('"secret"', { events: { policy: "private" } }));
  for (const revealPrivate of [false, true]) {
    await using app = await openIn(files, { revealPrivate });
    let events = 0;
    const result = await app.run({}, { onEvent: () => events++ });
    assert.deepEqual([result.value, events], revealPrivate ? ["secret", 4] : [undefined, 0]);
    assert.deepEqual(JSON.parse(result.envelope).result, { result_class: "private" });
  }
});

Deno.test("each run leaves the artifacts that the project asks for", async () => {
  const kinds = ["trace", "inspection", "result", "envelope"];
  using files = folder({ ...application("(:n input)"), ...project(...kinds) });
  await using app = await open(files.dir);
  for (const result of await Promise.all([app.run({ n: 1 }), app.run({ n: 2 })])) {
    const { runRef, json, envelope } = result;
    assert.equal(files.read(`.ptc/results/${runRef}.json`), `${json}\n`);
    assert.equal(files.read(`.ptc/envelopes/${runRef}.json`), `${envelope}\n`);
    assert.match(files.read(`.ptc/traces/${runRef}.jsonl`), /"run-stopped"/);
    assert(files.read(`.ptc/inspection/${runRef}.inspection.jsonl`).includes(runRef));
  }
});

Deno.test("closing waits for runs, stops the server, and admits no more", async () => {
  using files = folder(withTools());
  const app = await openIn(files);
  const running = app.run({ program: "(:pid (:value (tool/s.pid {})))" });
  await app.close();
  const pid = (await running).value;
  assert.throws(() => Deno.kill(pid, 0), Deno.errors.NotFound);
  await assert.rejects(app.run({}), /closed/);
  assert.equal(await app.ready(), false);
});

for (
  const [entry, code] of [["kernel", "internal_error"], ["provider", "llm_provider_unavailable"]]
) {
  Deno.test(`a dead ${entry} worker fails the call that it held, and is replaced`, async () => {
    const endless = endlessAnswer();
    await using model = startModelServer([endless.response, { text: "again" }]);
    using files = folder(asking(model.selector));
    using workers = recordWorkers();
    await using app = await openIn(files);
    const held = app.run({ q: "first" });
    await until(() => model.requests.length);
    workers.crash(`${entry}_worker`);
    const { error, envelope } = await held;
    assert.equal(error.code, code);
    assert(isEnvelope(JSON.parse(envelope)), envelope);
    await until(() => endless.dropped);
    assert.equal((await app.run({ q: "second" })).value, "again");
  });
}

Deno.test("a kernel worker that stops answering has its calls dropped, and is replaced", async () => {
  const endless = endlessAnswer();
  await using model = startModelServer([endless.response, { text: "again" }]);
  // So long that the call's own deadline cannot be what drops it.
  const limits = { run_duration_ms: 120_000, workflow_timeout_ms: 120_000 };
  using files = folder(asking(model.selector, { limits }));
  using workers = recordWorkers();
  await using app = await openIn(files);
  const held = app.run({ q: "first" });
  await until(() => model.requests.length);
  workers.silence("kernel_worker");

  // Only this thread's clock jumps, and its one timer is woken to see that.
  const { now } = Date;
  Date.now = () => now() + 2 * limits.run_duration_ms;
  atDeadline(0, () => {});
  const { error, usage } = await held.finally(() => Date.now = now);
  assert.deepEqual([error.code, usage], ["run_timeout", null]);
  await until(() => endless.dropped);
  assert.equal((await app.run({ q: "second" })).value, "again");
});

Deno.test("when runs fill a worker's heap the large ones fail, and the process lives", async () => {
  const hoard = `(loop [held []]
    (recur (if (< (count held) 40) (conj held (mapv inc (range 100000))) held)))`;
  using files = folder(application(`(if (:hoard input) ${hoard} ${SPIN})`));
  const { code, stdout, stderr } = await embed(
    files,
    `await using app = await open("ptc.json");
    const controller = new AbortController();
    const small = app.run({}, controller);
    // 32 MB each: twice what a worker can hold.
    const count = 16 * navigator.hardwareConcurrency;
    let exhausted = 0;
    await Promise.all(Array.from({ length: count }, async () => {
      const { error } = await app.run({ hoard: true }, controller);
      if (error.code === "worker_memory_exhausted" && ++exhausted > count / 2) controller.abort();
    }));
    console.log((await small).error.code);`,
    ["--config", join(ROOT, "deno.json"), "--v8-flags=--max-old-space-size=256"],
  );
  assert.deepEqual([code, stdout], [0, "run_interrupted\n"], stderr);
});

Deno.test("without worker-options, open throws and the process goes on", async () => {
  const config = JSON.parse(Deno.readTextFileSync(join(ROOT, "deno.json")));
  const code = `await open("ptc.json").then((app) => app.close(), (e) => console.log(e.message));`;
  const outputs = [];
  for (
    const [unstable, flags] of [[[], []], [["worker-options"], []], [[], [
      "--unstable-worker-options",
    ]]]
  ) {
    using files = folder({
      ...application("1"),
      "deno.json": { imports: config.imports, unstable: ["raw-imports", ...unstable] },
    });
    const { code: status, stdout, stderr } = await embed(files, code, flags);
    assert.equal(status, 0, stderr);
    outputs.push(stdout);
  }
  assert.match(outputs[0], /Add "unstable": \["worker-options"\]/);
  assert.deepEqual(outputs.slice(1), ["", ""]);
});

Deno.test("an input may have 64 MB", async () => {
  using files = folder(application("1"));
  await using app = await open(files.path("ptc.json"));
  assert.equal((await app.run("{}".padEnd(64_000_000))).value, 1);
  assert.match((await app.run(new Uint8Array(1e9))).error.message, /larger than 64000000 bytes/);
});
