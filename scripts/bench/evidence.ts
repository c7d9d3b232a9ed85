/** Capturing and querying evidence at the snapshot ceilings, against reading and parsing it bare. */

import assert from "node:assert/strict";
import { join } from "node:path";
import { captureInspection, captureTraces, Evidence, skimTrace } from "../../lib/evidence/mod.ts";
import { ROOT } from "../bundle.ts";
import { ms, output, printTable, PTC, sideBySide, times } from "./measure.ts";

const TRACE_BYTES = 8_000_000;
const INSPECTION_BYTES = 64_000_000;

export async function run(scratch: string): Promise<void> {
  const [traces, inspection] = [join(scratch, "traces"), join(scratch, "inspection")];
  const [traceText, recordText] = recordDemo(scratch);
  const id = JSON.parse(traceText.split("\n", 1)[0]).run_id;
  const fill = (dir: string, text: string, suffix: string, bytes: number, most = Infinity) => {
    const count = Math.min(most, Math.floor(bytes / new Blob([text]).size));
    Deno.mkdirSync(dir);
    for (let i = 0; i < count; i++) {
      const copy = id.slice(0, -6) + String(i).padStart(6, "0");
      Deno.writeTextFileSync(join(dir, copy + suffix), text.replaceAll(id, copy));
    }
    return count;
  };
  const runs = fill(traces, traceText, ".jsonl", TRACE_BYTES);
  // Each system prompt grows until the files together reach their ceiling too.
  const prompts = recordText.split('"system":"');
  const room = INSPECTION_BYTES / runs - new Blob([recordText]).size;
  const padding = "x".repeat(Math.max(0, room / (prompts.length - 1) - 1));
  fill(inspection, prompts.join(`"system":"${padding}`), ".inspection.jsonl", Infinity, runs);

  const files = (dir: string) => Array.from(Deno.readDirSync(dir), ({ name }) => join(dir, name));
  const bare = (dir: string) => () =>
    files(dir).map((file) =>
      Deno.readTextFileSync(file).trimEnd().split("\n").map((line) => JSON.parse(line))
    );
  const captured = await captureTraces(traces, { private: false, maxBytes: TRACE_BYTES });
  const records = await captureInspection(inspection, captured, { maxBytes: INSPECTION_BYTES });
  assert.deepEqual([captured.runs.size, records.runs.size], [runs, runs]);
  const [last] = captured.runs.keys();
  const fresh = () => new Evidence(captured, records);
  const cases: [string, () => unknown, () => unknown][] = [
    ["Skim every trace", () => files(traces).map(skimTrace), bare(traces)],
    ["Capture traces, 8 MB", () => captureTraces(traces, { private: false }), bare(traces)],
    ["Capture records, 64 MB", () => captureInspection(inspection, captured), bare(inspection)],
    ["List every run in full", async () => {
      assert((await fresh().runs({ view: "full", limit: 1000 })).items.length > 100);
    }, bare(traces)],
    ["First read of a run's turns", async () => {
      assert.equal((await fresh().read(last, { collection: "turns" })).items.length, 2);
    }, bare(traces)],
  ];
  const rows = [];
  for (const [name, task, yardstick] of cases) {
    const [ours, parsing] = await sideBySide(5, [task, yardstick]);
    rows.push([name, ms(ours), times(ours / parsing)]);
  }
  printTable(
    `Evidence of ${runs} runs`,
    ["Task", "Time", "Against JSON.parse of the folder"],
    rows,
  );
}

/** The trace and the inspection file of one run of the demo. */
function recordDemo(dir: string): string[] {
  const file = join(dir, "demo.inspection.jsonl");
  const demo = ["run", "ptc.json", "--host-config", "ptc-host.json"];
  const cwd = join(ROOT, "fixtures/examples/file-agent");
  output([PTC, ...demo, "--trace-dir", dir, "--inspect", file], cwd);
  const trace = [...Deno.readDirSync(dir)].find(({ name }) => name.startsWith("cmd-"))!.name;
  return [join(dir, trace), file].map((path) => Deno.readTextFileSync(path));
}
