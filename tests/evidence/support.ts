import assert from "node:assert/strict";
import { captureInspection, captureTraces, Evidence } from "../../lib/evidence/mod.ts";
import { answer, failure, run, server } from "../kernel/support.ts";
import { folder } from "../support/ptc.ts";

export const tools = server({
  echo: { call: (args) => answer(args) },
  broken: { call: () => failure("domain_error", { details: '"no such row"' }) },
});

/** Runs `body` with inspection on, and gives its two files by name. */
export async function record(runId, body, { options, ...setup } = {}) {
  const outcome = await run(body, {
    providers: [tools],
    ...setup,
    options: { runId, inspect: true, ...options },
  });
  const files = {
    [`traces/${runId}.jsonl`]: outcome.trace,
    [`inspection/${runId}.inspection.jsonl`]: outcome.inspection,
  };
  return { ...outcome, files };
}

/** The evidence in a folder of `files`, which is gone by the time that it is queried. */
export async function capture(files, { maxResultBytes, ...options } = {}) {
  using dir = folder({ "traces/": "", "inspection/": "", ...files });
  const traces = await captureTraces(dir.path("traces"), { private: false, ...options });
  const inspection = await captureInspection(dir.path("inspection"), traces, options);
  return { traces, inspection, evidence: new Evidence(traces, inspection, maxResultBytes) };
}

/** The evidence of one run, called `r`, whose files must both be accepted. */
export async function evidenceOf(body, setup) {
  const recorded = await record("r", body, setup);
  const { traces, inspection, evidence } = await capture(recorded.files);
  assert.deepEqual([...traces.isolated, ...inspection.isolated], []);
  const read = async (collection, filters) =>
    (await evidence.read("r", { collection, ...filters })).items;
  return { ...recorded, evidence, read };
}

/** JSON Lines, after `change` has had its way with the parsed lines. */
export function edited(text, change) {
  const lines = text.trimEnd().split("\n").map((line) => JSON.parse(line));
  change(lines);
  return lines.map((line) => `${JSON.stringify(line)}\n`).join("");
}

export const evalSource = (source) => `(kernel/eval-source "default" ${JSON.stringify(source)})`;
