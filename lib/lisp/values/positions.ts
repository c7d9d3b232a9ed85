/** Clojure-named string functions count graphemes, and JavaScript counts UTF-16 units. */

import { chargeText, spend } from "../runtime/machine.ts";
import { graphemes, isSimpleText, simplePrefix } from "./graphemes.ts";
import type { Value } from "./types.ts";

/** A boundary between graphemes: how many come before it, and how many units. */
type Position = { index: number; offset: number };

/** Boundaries found so far in a long text, in order, so that no seek starts far from its goal. */
type Trail = { text: string; marks: Position[] };

const START: Position = { index: 0, offset: 0 };
const SHORT_TEXT = 256;
/** V8 copies a shorter substring rather than pointing into its source. */
const MIN_SLICE = 13;
/** The units looked at in one step: few if they must be split into graphemes. */
const SIMPLE_STRIDE = 4096;
const JOINING_STRIDE = 48;
/** Few, since V8 is slow to free a text that a trail has kept through one collection. */
const MAX_TRAILS = 2;
const trails: Trail[] = [];

/**
 * `part`, which was cut from `source`. V8 would keep all of the source alive for it, uncounted, so it
 * is copied if it is of a lower power of two. No string then holds more than twice its own length.
 */
export function detached(part: string, source: string): string {
  const shares = part.length >= MIN_SLICE && source.length > SHORT_TEXT;
  return shares && Math.clz32(part.length) > Math.clz32(source.length) ? ` ${part}`.slice(1) : part;
}

/** Cuts {@linkcode detached} parts from a text, left to right. Short neighbours share one copy. */
export class Cutter {
  private copy = "";
  private start = 0;
  private end = 0;

  constructor(private readonly text: string) {}

  cut(start: number, end: number): string {
    const { text } = this;
    if (end - start < MIN_SLICE || text.length <= SHORT_TEXT) return text.slice(start, end);
    if (end > this.end) {
      if (end - start > SHORT_TEXT / 2) return detached(text.slice(start, end), text);
      this.start = start - 1;
      this.copy = ` ${text.slice(start, this.end = this.start + SHORT_TEXT)}`;
    }
    return this.copy.slice(start - this.start, end - this.start);
  }
}

/** A paid-for part of `text`, by UTF-16 offsets. */
export function slice(text: string, start: number, end: number): string {
  if (end - start < text.length) chargeText(Math.max(end - start, 0));
  return detached(text.slice(start, end), text);
}

/** A later boundary, which does not pass the first that reaches `toIndex` or `toOffset`. */
function step(text: string, from: Position, toIndex: number, toOffset: number): Position {
  let { index, offset } = from;
  const wanted = Math.min(toIndex - index, toOffset - offset);
  // The space stands for the end of the text, which no character crosses.
  const end = offset + Math.min(wanted, SIMPLE_STRIDE) + 1;
  const stride = simplePrefix(
    end > text.length ? `${text.slice(offset)} ` : text.slice(offset, end),
  );
  if (stride >= Math.min(wanted, JOINING_STRIDE)) {
    return { index: index + stride, offset: offset + stride };
  }
  for (let width = Math.min(wanted, JOINING_STRIDE) + 16; index === from.index; width *= 2) {
    // A window that split a surrogate pair would not be plain emoji any more.
    const stop = offset + width + (text.codePointAt(offset + width - 1)! > 0xffff ? 1 : 0);
    const found = graphemes(text.slice(offset, stop));
    // The window may have cut its last grapheme.
    const whole = stop < text.length ? found.length - 1 : found.length;
    for (let i = 0; i < whole && index < toIndex && offset < toOffset; i++, index++) {
      offset += found[i].length;
    }
  }
  return { index, offset };
}

function marksOf(text: string): Position[] {
  spend(text.length >>> 10);
  let trail = trails.find((known) => known.text === text);
  if (!trail && trails.unshift(trail = { text, marks: [START] }) > MAX_TRAILS) trails.pop();
  // An equal copy takes the place of the original, so that the next comparison is by address.
  trail.text = text;
  return trail.marks;
}

/** Whether a trail shows each of the first `count` graphemes to be one unit. */
function isKnownSimple(text: string, count: number): boolean {
  for (const { text: known, marks } of trails) {
    const { index, offset } = marks[marks.length - 1];
    if (index !== offset || index < count || known.length !== text.length) continue;
    spend(text.length >>> 10);
    if (known === text) return true;
  }
  return false;
}

/** The first boundary that reaches `toIndex`, `toOffset` or the end of `text`. */
function seek(text: string, toIndex: number, toOffset: number): Position {
  toOffset = Math.min(toOffset, text.length);
  if (text.length < SHORT_TEXT && isSimpleText(text)) {
    const offset = Math.min(toIndex, toOffset);
    return { index: offset, offset };
  }
  const marks = Math.min(toIndex, toOffset) < SHORT_TEXT ? [START] : marksOf(text);
  let low = 0;
  for (let high = marks.length - 1; low < high;) {
    const middle = (low + high + 1) >>> 1;
    if (marks[middle].index <= toIndex && marks[middle].offset <= toOffset) low = middle;
    else high = middle - 1;
  }
  let at = marks[low];
  const next = marks[low + 1];
  if (next && next.index - at.index === next.offset - at.offset) {
    const distance = Math.max(Math.min(toIndex - at.index, toOffset - at.offset), 0);
    return { index: at.index + distance, offset: at.offset + distance };
  }
  while (at.index < toIndex && at.offset < toOffset) {
    at = step(text, at, toIndex, toOffset);
    const isDue = at.offset - marks.at(-1)!.offset >= JOINING_STRIDE || at.offset === text.length;
    if (isDue && at.offset > marks.at(-1)!.offset) marks.push(at);
  }
  return at;
}

/** The number of graphemes in `text`. */
export function textLength(text: string): number {
  if (text.length < SHORT_TEXT && isSimpleText(text)) return text.length;
  return seek(text, Infinity, Infinity).index;
}

/** The offset of the grapheme at `index`, within the text. */
export function offsetOf(text: string, index: number): number {
  return seek(text, index, Infinity).offset;
}

/** The index of the grapheme that holds the unit at `offset`. */
export function indexAt(text: string, offset: number): number {
  const position = seek(text, Infinity, offset);
  return position.offset > offset ? position.index - 1 : position.index;
}

/** Whether `value` is a string of one grapheme. */
export function isCharacter(value: Value): boolean {
  return typeof value === "string" &&
    (value.length === 1 || value !== "" && offsetOf(value, 1) === value.length);
}

/** The graphemes from index `start`, which is not negative, up to `end`. */
export function substring(text: string, start: number, end: number): string {
  if (end <= start) return "";
  if (text.length < SHORT_TEXT ? isSimpleText(text) : isKnownSimple(text, end)) {
    return slice(text, start, Math.max(start, Math.min(end, text.length)));
  }
  return slice(text, offsetOf(text, start), end === Infinity ? text.length : offsetOf(text, end));
}
