import assert from "node:assert/strict";
import { withEnvelope } from "../support/envelope.ts";
import { startModelServer } from "../support/model_server.ts";
import { livingProcesses } from "../support/processes.ts";
import { finished, spawnPtc } from "../support/ptc.ts";
import { sleep } from "../support/wait.ts";
import { ask, inMission, PRICED, RUN, wired, WITH_KEY } from "../support/wired.ts";

/** What a call about one digit reserves under `PRICED`: its bytes, the template and the output. */
const RESERVED = 44 + 64 + 100;

async function interrupted(app, ready) {
  const args = [...RUN, "--envelope", "envelope.json", "--trace-dir", "traces"];
  app.write("traces/");
  const child = spawnPtc(args, { cwd: app.dir, ...WITH_KEY });
  await child.stdin.close();
  while (!ready()) await sleep(10);
  child.kill("SIGINT");
  const { code } = await finished(child);
  const envelope = JSON.parse(app.read("envelope.json"));
  assert.deepEqual([code, envelope.error.code], [5, "run_interrupted"]);
  assert.deepEqual(envelope.secondary_errors, []);
  return envelope;
}

/** Whether any process has `word` on its command line. */
function isRunning(word) {
  return livingProcesses().values().some((line) => line.includes(word));
}

Deno.test("Ctrl-C while a server starts ends it, and writes the envelope", async () => {
  const log = `--log=${crypto.randomUUID()}`;
  using app = wired("(return 1)", { selector: "ollama:any" }, { flags: ["--legacy=silent", log] });
  const envelope = await interrupted(app, () => app.list().includes(log.slice(6)));
  assert.deepEqual(envelope.execution, { state: "not_started" });
  assert.equal(envelope.error.provider_activity, true);
  assert.deepEqual(app.list("traces"), []);
  assert(!isRunning(log));
});

Deno.test("Ctrl-C cancels open calls, ends servers, and writes envelope and trace", async () => {
  const log = `--log=${crypto.randomUUID()}`;
  await using server = startModelServer([() => new Promise(() => {})]);
  using app = wired(`(pcalls (fn [] ${ask(1)}) (fn [] ${inMission("(tool/stall {})")}))`, server, {
    model: PRICED,
    hostLimits: { llm_cost_microusd: 1000 },
    flags: [log],
  });
  const heard = () => app.read(log.slice(6));
  const { execution } = await interrupted(
    app,
    () => server.requests.length && heard().includes("tools/call") && isRunning(log),
  );
  const { state, charged_microusd, reserved_microusd } = execution.usage.llm_budget.cost;
  assert.deepEqual([state, charged_microusd, reserved_microusd], ["incomplete", RESERVED, 0]);
  assert.match(heard(), /notifications\/cancelled/);
  const last = app.read(`traces/${app.list("traces")}`).trim().split("\n").at(-1);
  assert.equal(JSON.parse(last).data.reason, "run_interrupted");
  assert(!isRunning(log));
});

Deno.test("parallel calls wait for each other's reservations, and never overspend", async () => {
  const limit = 3 * RESERVED + 50;
  let [open, mostOpen, spent] = [0, 0, 0];
  const answer = async () => {
    mostOpen = Math.max(mostOpen, ++open);
    const worstCase = spent + open * RESERVED;
    await sleep(150);
    [open, spent] = [open - 1, spent + 15];
    return { text: `${worstCase}` };
  };
  await using server = startModelServer(Array(8).fill(answer));
  using app = wired(`(return (pmap #(get ${ask("%")} "content") (range 8)))`, server, {
    model: PRICED,
    hostLimits: { llm_cost_microusd: limit },
  });
  const { stdout, envelope } = await withEnvelope(app, RUN, WITH_KEY);
  assert(JSON.parse(stdout).every((worstCase) => worstCase > 0 && worstCase <= limit), stdout);
  assert.equal(mostOpen, 3);
  const { state, charged_microusd, refused } = envelope.execution.usage.llm_budget.cost;
  assert.deepEqual([state, charged_microusd, refused], ["available", 8 * 15, 0]);
});

Deno.test("a refusal shows the reservation, the balance and the setting that shrinks it", async () => {
  await using server = startModelServer([{ text: "one" }]);
  using app = wired(`(do ${ask(1)} (fail ${ask(2)}))`, server, {
    model: PRICED,
    hostLimits: { llm_cost_microusd: RESERVED + 5 },
  });
  const { stderr } = await app.ptc(RUN, WITH_KEY);
  assert.match(
    stderr,
    new RegExp(`reservation of ${RESERVED} microUSD, with ${RESERVED - 10} left`),
  );
  assert.match(stderr, /lower limits.llm_request_output_tokens.* 100 output tokens/);
  assert.equal(server.requests.length, 1);
});
