import { type Builtin, impure, preview, type Value } from "../core.ts";
import { machine } from "../runtime/machine.ts";

/** Characters in one printed entry, and in all of an evaluation's. */
const MAX_ENTRY = 8_000;
const MAX_PRINTED = 64_000;
/** What an entry costs besides its text, so that empty ones run out too. */
const ENTRY_COST = 16;

/** Adds an entry to the evaluation's prints, until they are full. */
export function record(values: readonly Value[], quoted = false): null {
  impure();
  machine.effects++;
  const evaluation = machine.evaluation!;
  if (evaluation.printed > MAX_PRINTED) return null;
  let text = "";
  for (const [i, value] of values.entries()) {
    if (text.length >= MAX_ENTRY) break;
    const plain = !quoted && typeof value === "string";
    text += (i > 0 ? " " : "") + preview(value, MAX_ENTRY - text.length, !plain).text;
  }
  evaluation.task.prints.push(text);
  evaluation.printed += text.length + ENTRY_COST;
  if (evaluation.printed > MAX_PRINTED) evaluation.task.prints.push("... (further output omitted)");
  return null;
}

/** The builtins that print. */
export const outputBuiltins: Builtin[] = [
  {
    name: "println",
    aliases: ["print"],
    params: ["& xs"],
    doc: "Records its arguments as one printed entry, shortened if long, and gives nil.",
    stepsAll: (values) => record(values),
  },
  {
    name: "prn",
    aliases: ["pr"],
    params: ["& xs"],
    doc: "Like println, with strings in quotes.",
    stepsAll: (values) => record(values, true),
  },
];
