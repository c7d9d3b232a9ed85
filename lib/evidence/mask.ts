/** Keeps credentials out of an inspection file, even one that a server sent back as data. */

import { canonicalJson, isJsonObject, type Json, type JsonObject, parseJson } from "../json/mod.ts";
import { MAX_DEPTH } from "./lines.ts";

type Mask = (text: string) => string;

/** The members of a payload that hold a run's data. The rest tie it to the trace. */
const DATA = "arguments result body source prints details value message stacktrace".split(" ");

/** The lines of an inspection file, with `mask` applied to every string of the run's data. */
export function maskInspection(lines: string, mask: Mask): string {
  return lines.split("\n").map((line) => {
    if (!line) return line;
    const record = parseJson(line, { maxDepth: MAX_DEPTH }) as { payload: JsonObject };
    const { payload } = record;
    for (const key of DATA) if (key in payload) payload[key] = masked(payload[key], mask);
    return canonicalJson(record);
  }).join("\n");
}

function masked(value: Json, mask: Mask): Json {
  if (typeof value === "string") return mask(value);
  if (Array.isArray(value)) return value.map((item) => masked(item, mask));
  if (!isJsonObject(value)) return value;
  const entries = Object.entries(value);
  return Object.fromEntries(entries.map(([key, item]) => [mask(key), masked(item, mask)]));
}
