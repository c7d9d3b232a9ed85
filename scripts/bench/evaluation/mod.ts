/**
 * Evaluation from JSON text to JSON text with limits on, beside Monty, QuickJS and hand-written
 * JavaScript. `WORKLOADS=join,logs` runs only those.
 */

import assert from "node:assert/strict";
import { join } from "node:path";
import { median, ms, printTable, times } from "../measure.ts";
import { installPeers, type Peers, startPeers, type Timed } from "./peers.ts";
import { type Application, application } from "./ptc.ts";
import { seeded, type Workload } from "./workload.ts";

const ROUNDS = 9;
/** Start-up times vary by a few milliseconds, so a short cold run needs more rounds than that. */
const COLD_RACE_MS = 10_000;

type Contestant = () => Promise<Timed>;
type Times = Record<string, number>;

interface Result {
  readonly name: string;
  readonly growth: number;
  readonly small: Times;
  readonly large: Times;
}

function timed(work: () => string | Promise<string>): Contestant {
  return async () => {
    const start = performance.now();
    const output = await work();
    return { ms: performance.now() - start, output };
  };
}

/** The median time of each contestant. They take turns, and the first turn only warms them. */
async function race(contestants: Record<string, Contestant>, expected: unknown): Promise<Times> {
  const until = performance.now() + ("cold" in contestants ? COLD_RACE_MS : 0);
  const entries = Object.entries(contestants);
  const samples = entries.map((): number[] => []);
  for (let round = 0; round <= ROUNDS || performance.now() < until; round++) {
    for (const [i, [name, evaluate]] of entries.entries()) {
      const { ms, output } = await evaluate();
      assert.deepEqual({ [name]: JSON.parse(output) }, { [name]: expected });
      if (round) samples[i].push(ms);
    }
  }
  return Object.fromEntries(entries.map(([name], i) => [name, median(samples[i])]));
}

/** Times one size of a workload: also cold, if there is an `empty` run to take off. */
async function measure(
  { input, lisp, python, javascript }: Workload,
  size: number,
  dir: string,
  peers: Peers,
  empty?: Application,
): Promise<Times> {
  const text = JSON.stringify(input(size, seeded()));
  const { inputFile, warm, cold } = await application(dir, lisp, text);
  const byHand = () => JSON.stringify(javascript(JSON.parse(text)));
  const contestants: Record<string, Contestant> = {
    monty: () => peers.evaluate("monty", python, inputFile),
    quickjs: () => peers.evaluate("quickjs", String(javascript), inputFile),
    javascript: timed(byHand),
    warm: timed(warm),
  };
  if (empty) {
    contestants.cold = async () => {
      const [start, { ms, output }] = [await timed(empty.cold)(), await timed(cold)()];
      return { ms: ms - start.ms, output };
    };
    // Monty is native code, so its warm time can stand for its cold one.
    contestants.coldQuickjs = async () => {
      using fresh = startPeers();
      await fresh.evaluate("quickjs", "() => null", empty.inputFile);
      return await fresh.evaluate("quickjs", String(javascript), inputFile);
    };
  }
  const found = await race(contestants, JSON.parse(byHand()));
  // A short run is lost in the spread of start-up times, but is no quicker cold than warm.
  if (empty) found.cold = Math.max(found.cold, found.warm);
  return { ...found, sandbox: Math.min(found.monty, found.quickjs) };
}

/** `ptc` and `quickjs` say which of their times to show. */
function printComparison(
  title: string,
  results: Result[],
  size: "small" | "large",
  ptc: string,
  quickjs = "quickjs",
): void {
  const lead = (found: Times) => Math.min(found.monty, found[quickjs]) / found[ptc];
  const lag = (found: Times) => found[ptc] / found.javascript;
  const mean = (ratio: typeof lead) =>
    times(Math.exp(results.reduce((sum, r) => sum + Math.log(ratio(r[size])), 0) / results.length));
  const head = ["ptc", "Monty", "QuickJS", "JavaScript", "Sandbox / ptc", "ptc / JavaScript"];
  printTable(title, ["Workload", ...head], [
    ...results.map(({ name, [size]: found }) => [
      name,
      ...[found[ptc], found.monty, found[quickjs], found.javascript].map(ms),
      times(lead(found)),
      times(lag(found)),
    ]),
    ["Geometric mean", "", "", "", "", mean(lead), mean(lag)],
  ]);
}

/** Times `all` the workloads, and prints the tables. */
export async function compare(all: Record<string, Workload>, scratch: string): Promise<void> {
  const names = Deno.env.get("WORKLOADS")?.split(",") ?? Object.keys(all);
  assert(names.every((name) => name in all), `The workloads are ${Object.keys(all)}.`);
  installPeers();
  using peers = startPeers();
  const nothing = "(ns bench) (defn run [_] (return nil))";
  const empty = await application(join(scratch, "empty"), nothing, "{}");
  const results: Result[] = [];
  for (const name of names) {
    const { sizes, growth = 10 } = all[name];
    const large = await measure(all[name], sizes[1], join(scratch, `${name}-large`), peers, empty);
    const small = await measure(all[name], sizes[0], join(scratch, `${name}-small`), peers);
    results.push({ name, growth, small, large });
  }
  printComparison("Evaluation, warm, small inputs", results, "small", "warm");
  printComparison("Evaluation, warm, large inputs", results, "large", "warm");
  const cold = "One cold ptc run less an empty run, large inputs";
  printComparison(`${cold}, beside warm sandboxes`, results, "large", "cold");
  printComparison(`${cold}, beside QuickJS as cold`, results, "large", "cold", "coldQuickjs");
  printTable(
    "Growth from the small input to the large, warm",
    ["Workload", "Algorithm", "ptc", "Faster sandbox", "JavaScript"],
    results.map(({ name, growth, small, large }) => [
      name,
      times(growth),
      ...["warm", "sandbox", "javascript"].map((who) => times(large[who] / small[who])),
    ]),
  );
}
