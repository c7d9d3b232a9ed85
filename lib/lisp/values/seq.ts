import { LispError, wrongType } from "../runtime/errors.ts";
import { chargeItems, spend } from "../runtime/machine.ts";
import { isMap, mapEntries, mapGet, mapSize } from "./map.ts";
import { LispSet } from "./set.ts";
import { Endless, type Value } from "./types.ts";
import { isVector, Vec, vectorGet, vectorItems } from "./vector.ts";

/** Anything outside the common blocks in which no character joins its neighbour. */
const MAY_JOIN =
  /[^ -\u02ff\s\u0370-\u0482\u2010-\u2027\u20a0-\u20c0\u2190-\u25ff\u3000-\u3029\u3041-\u3096\u30a0-\u30ff\u4e00-\u9fff\uff01-\uff9d]/;
/** A run of characters from U+0300, where joining starts, with the one on either side that may belong to it. */
const JOINING_RUN = /[^]?(?:[\u0300-\uffff]+[^\u0300-\uffff]?)+/g;
const SEGMENT_WINDOW = 512;
let segmenter: Intl.Segmenter | undefined;

/** Whether each UTF-16 unit of `text` is one character, so that `length` and indexing are right. */
export function isSimpleText(text: string): boolean {
  spend(text.length >>> 5);
  return !MAY_JOIN.test(text);
}

/** Segments in windows, since the segmenter's cost per character grows with its input. */
function segment(text: string, into: string[]): void {
  segmenter ??= new Intl.Segmenter();
  for (let start = 0, width = SEGMENT_WINDOW; start < text.length;) {
    spend(Math.min(width, text.length) * 16);
    const parts = Array.from(segmenter.segment(text.slice(start, start + width)), (p) => p.segment);
    // The window may have cut a character, or the surrogate pair that would have extended one.
    if (start + width < text.length) parts.length = Math.max(parts.length - 2, 0);
    width = parts.length === 0 ? width * 2 : SEGMENT_WINDOW;
    for (const part of parts) {
      into.push(part);
      start += part.length;
    }
  }
}

/** The characters of `text` as a reader sees them. CR and LF count separately. */
export function graphemes(text: string): string[] {
  chargeItems(text.length);
  if (isSimpleText(text)) return text.split("");
  const found: string[] = [];
  let done = 0;
  for (const run of text.matchAll(JOINING_RUN)) {
    while (done < run.index) found.push(text[done++]);
    segment(run[0], found);
    done += run[0].length;
  }
  while (done < text.length) found.push(text[done++]);
  return found;
}

function notFinite(value: Value, who: string): LispError {
  if (!(value instanceof Endless)) return wrongType(who, "a collection, a string or nil", value);
  return new LispError(
    "memory_exceeded",
    `${who} would need all of an endless sequence; bound it first with take or take-while`,
  );
}

/**
 * The items of nil, a vector, a map, a set or a string, as an array that must not be changed.
 * @param who The builtin to name in an error.
 */
export function items(value: Value, who: string): readonly Value[] {
  if (Array.isArray(value)) return value;
  if (value === null) return [];
  if (value instanceof Vec) return vectorItems(value);
  if (typeof value === "string") return graphemes(value);
  if (value instanceof LispSet) return value.members();
  if (isMap(value)) return mapEntries(value);
  throw notFinite(value, who);
}

/** The length of {@linkcode items}, without making them. */
export function count(value: Value, who: string): number {
  if (isVector(value)) return value.length;
  if (value === null) return 0;
  if (typeof value === "string") return (isSimpleText(value) ? value : graphemes(value)).length;
  if (value instanceof LispSet) return value.size;
  if (isMap(value)) return mapSize(value);
  throw notFinite(value, who);
}

/** `get`: what a map, set, vector or string holds under `key`, or `undefined`. */
export function lookup(from: Value, key: Value): Value | undefined {
  if (isMap(from)) return mapGet(from, key);
  if (from instanceof LispSet) return from.has(key) ? key : undefined;
  if (typeof key !== "number" || !Number.isSafeInteger(key)) return undefined;
  if (isVector(from)) return vectorGet(from, key);
  if (typeof from === "string") return (isSimpleText(from) ? from : graphemes(from))[key];
}
