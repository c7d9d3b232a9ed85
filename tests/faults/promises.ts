/** What must hold after a run of the scenario, whatever went wrong during it. */

import { isEnvelope } from "../support/envelope.ts";
import { RESULT, SECRETS, TURN } from "./scenario.ts";

const SCRATCH = /\.ptc-private-/;
const FOLDERS = { trace: "traces", inspection: "inspection", result: "results" };
const ARTIFACTS = 7;

/** Whether the records of a file are all there, by its name. */
const WHOLE = [
  [/envelope/, ([envelope]) => isEnvelope(envelope)],
  [/results/, (records) => `${JSON.stringify(records[0])}\n` === RESULT],
  [/traces/, (records) => records.at(-1).type === "run-stopped"],
  [/inspection/, (records) => /run-result|execution-/.test(records.at(-1).record_type)],
  [/recording/, (records) => records.at(-1).entries === records.length - 2],
  [/replay/, (records) => records.every((record) => record.request_hash)],
];

function isWhole(name, text) {
  try {
    const records = text.slice(0, -1).split("\n").map((line) => JSON.parse(line));
    return text.endsWith("\n") && WHOLE.find(([pattern]) => pattern.test(name))[1](records);
  } catch {
    return false;
  }
}

function* ending({ fault, code, stdout, stderr, files, writes }) {
  if (/internal_error|Uncaught|\n\s+at .*\.js:\d+/.test(stderr)) yield "an unclassified error";
  if (stdout !== RESULT && stdout !== "") yield "a wrong result";
  if (fault.how === "kill") return;
  if (code === 0) {
    if (stdout !== RESULT && !fault.noStdout) yield "success without the result";
    if (writes.length !== 2) yield "success without both writes";
    const published = Object.keys(files).filter((name) => !SCRATCH.test(name));
    if (published.length !== ARTIFACTS) yield "success without every artifact";
  } else if (![2, 3, 4, 5, 6, 7, 74].includes(code)) yield `exit status ${code}`;
  else if (!/^error: /m.test(stderr) && !fault.noStderr) yield "a failure without a message";
}

function* artifacts({ fault, stderr, files }) {
  const names = Object.keys(files);
  for (const name of names) {
    if (!SCRATCH.test(name)) {
      if (!isWhole(name, files[name])) yield `a partial artifact, ${name}`;
    } else if (!["kill", "for good"].includes(fault.how) && !/remove/.test(fault.at)) {
      if (!stderr.includes(name)) yield `a stray temporary file, ${name}`;
    }
  }
}

function* account({ code, fault, files, modelRequests }) {
  if (!isWhole("envelope", files["envelope.json"])) return;
  const { status, artifact_state, execution } = JSON.parse(files["envelope.json"]);
  if (fault.how !== "kill" && code !== 74 && (status === "ok") !== (code === 0)) {
    yield "an envelope that contradicts the exit status";
  }
  for (const [kind, folder] of Object.entries(FOLDERS)) {
    const exists = Object.keys(files).some((name) => name.startsWith(`kept/${folder}/cmd-`));
    if (exists !== (artifact_state?.[kind] === "written")) yield `a wrong state for the ${kind}`;
  }
  if (!execution?.usage) {
    if (modelRequests.length) yield "spending that the envelope does not account for";
    return;
  }
  const { total_tokens, cost } = execution.usage.llm_budget;
  const budgets = [[total_tokens, "", TURN.tokens], [cost, "_microusd", TURN.microusd]];
  for (const [budget, unit, each] of budgets) {
    const [limit, reserved, charged, remaining] = ["limit", "reserved", "charged", "remaining"]
      .map((name) => budget[name + unit]);
    const spent = modelRequests.length * each;
    const fair = budget.state === "available" ? charged === spent : charged >= spent;
    if (reserved !== 0 || charged + remaining !== limit || !fair) yield "an unbalanced budget";
  }
}

/** The promises that the run broke. */
export function broken(run): string[] {
  const output = [run.stdout, run.stderr, ...Object.values(run.files), ...run.modelRequests].join();
  // Half of a secret would be a leak too.
  const halves = Object.values(SECRETS).flatMap((secret) => secret.match(/.{12}/g));
  return [
    ...ending(run),
    ...artifacts(run),
    ...account(run),
    ...run.alive.length ? ["a live child"] : [],
    ...new Set(run.writes).size < run.writes.length ? ["a repeated write"] : [],
    ...halves.some((half) => output.includes(half)) ? ["a leaked secret"] : [],
  ];
}
