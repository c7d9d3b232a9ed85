/** Tells how a request differs from the recorded one that it is most like. */

import { canonicalJson, isJsonObject, type Json, parseJson, pointer } from "../../json/mod.ts";
import { isMasked } from "../masker.ts";

type Path = (string | number)[];

const CHARS_BEFORE = 30;
const CHARS_SHOWN = 120;

function commonStart(a: string, b: string): number {
  let length = 0;
  while (length < a.length && a[length] === b[length]) length++;
  return length;
}

/** The length of what lies between the texts' common start and their common end. */
function distance(a: string, b: string): number {
  const start = commonStart(a, b);
  const most = Math.min(a.length, b.length) - start;
  let end = 0;
  while (end < most && a.at(-1 - end) === b.at(-1 - end)) end++;
  return Math.max(a.length, b.length) - start - end;
}

function* differences(
  a: Json | undefined,
  b: Json | undefined,
  path: Path,
): Generator<{ path: Path; texts: string[] }> {
  if (Array.isArray(a) && Array.isArray(b)) {
    for (let i = 0; i < Math.max(a.length, b.length); i++) {
      yield* differences(a[i], b[i], [...path, i]);
    }
  } else if (isJsonObject(a) && isJsonObject(b)) {
    for (const key of Object.keys({ ...a, ...b }).sort()) {
      const [left, right] = [a, b].map((one) => Object.hasOwn(one, key) ? one[key] : undefined);
      yield* differences(left, right, [...path, key]);
    }
  } else {
    const texts = [a, b].map((value) => value === undefined ? "(absent)" : canonicalJson(value));
    if (texts[0] !== texts[1]) yield { path, texts };
  }
}

/** The first path that differs, with both values there. Of equally near ones, the first wins. */
export function nearestDifference(request: string, recorded: readonly string[]): string {
  const nearest = recorded.map((text) => ({ text, distance: distance(request, text) }))
    .reduce((best, one) => one.distance < best.distance ? one : best);
  const [{ path, texts }] = differences(parseJson(nearest.text), parseJson(request), []);
  const heading = `The request differs from the nearest recorded one at ${pointer(path)}`;
  // This run's text may have the very credential in that place.
  if (isMasked(texts[0])) {
    return `${heading}, where the recording leaves out the value of a credential.\n` +
      "A replay has that value only from an unchanged file that holds it as plain text.";
  }
  const from = Math.max(0, commonStart(texts[0], texts[1]) - CHARS_BEFORE);
  const [then, now] = texts.map((text) =>
    `${from ? "…" : ""}${text.slice(from, from + CHARS_SHOWN).toWellFormed()}` +
    (text.length > from + CHARS_SHOWN ? "…" : "")
  );
  return `${heading}\n  recorded: ${then}\n  this run: ${now}`;
}
