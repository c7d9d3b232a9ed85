// Clojure-named string functions count graphemes, and JavaScript counts UTF-16 units.

import { graphemes, isSimpleText, type Value } from "../../core.ts";
import { slice } from "./text.ts";

/** A boundary between graphemes: how many come before it, and how many units. */
type Position = { index: number; offset: number };

const START: Position = { index: 0, offset: 0 };
const SHORT_TEXT = 256;
const STRIDE = 4096;

/** Where the last seek in a long text ended, so that a walk along it stays linear. */
let bookmark = { text: "", position: START };

/** The first boundary from `from` that reaches `toIndex`, `toOffset` or the end of `text`. */
function advance(text: string, from: Position, toIndex: number, toOffset: number): Position {
  let { index, offset } = from;
  toOffset = Math.min(toOffset, text.length);
  for (let margin = 16; index < toIndex && offset < toOffset;) {
    const stride = Math.min(toIndex - index, toOffset - offset, STRIDE);
    if (isSimpleText(text.slice(offset, offset + stride + 1))) {
      index += stride;
      offset += stride;
      continue;
    }
    const end = offset + stride + margin;
    // The window may have cut its last grapheme, or the pair that would extend the one before.
    const whole = graphemes(text.slice(offset, end)).slice(0, end < text.length ? -2 : undefined);
    if (whole.length === 0) margin *= 2;
    for (let i = 0; i < whole.length && index < toIndex && offset < toOffset; i++, index++) {
      offset += whole[i].length;
    }
  }
  return { index, offset };
}

function seek(text: string, toIndex: number, toOffset: number): Position {
  if (text.length < SHORT_TEXT) return advance(text, START, toIndex, toOffset);
  const { position } = bookmark;
  const ahead = position.index <= toIndex && position.offset <= toOffset && bookmark.text === text;
  bookmark = { text, position: advance(text, ahead ? position : START, toIndex, toOffset) };
  return bookmark.position;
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

/** The graphemes from index `start` up to `end`. */
export function substring(text: string, start: number, end: number): string {
  if (text.length < SHORT_TEXT && isSimpleText(text)) {
    return slice(text, start, Math.max(start, Math.min(end, text.length)));
  }
  const from = seek(text, start, Infinity);
  const to = end === Infinity ? text.length : advance(text, from, end, Infinity).offset;
  return slice(text, from.offset, to);
}
