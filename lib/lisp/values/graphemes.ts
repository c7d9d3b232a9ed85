/**
 * Splits text into the characters that a reader sees. `Intl.Segmenter` is slow to load and to run,
 * so it is left the scripts whose rules are not written out here.
 */

import { chargeItems, spend } from "../runtime/machine.ts";

/** Latin, Greek, Cyrillic, symbols, kana, CJK and Hangul syllables: none joins its neighbour. */
const SIMPLE = "\\0-\\u02ff\\u0370-\\u0482\\u048a-\\u052f\\u1e00-\\u200b\\u200e-\\u20c0" +
  "\\u2100-\\u2bff\\u3000-\\u3029\\u3041-\\u3096\\u30a0-\\u30ff\\u4e00-\\u9fff\\uac00-\\ud7a3" +
  "\\ufeff-\\uff9d\\ufffd";
const MAY_JOIN = new RegExp(`[^${SIMPLE}]`);
/** Anything but simple characters, accents and the parts of emoji. */
const NEEDS_SEGMENTER = new RegExp(
  `[^${SIMPLE}\\u0300-\\u036f\\u200d\\u20e3\\ufe0e\\ufe0f\\u{1f000}-\\u{1faff}]`,
  "u",
);
const CONTROL = /[\p{Cc}\u00ad\u200b\u200e\u200f\u2028-\u202e\u2060-\u206f\ufeff]/uy;
const PICTURE = /\p{Extended_Pictographic}/uy;
/** A run of characters from U+0300, where joining starts, with the one on either side that may belong to it. */
const JOINING_RUN = /[^]?(?:[\u0300-\uffff]+[^\u0300-\uffff]?)+/g;
const JOINER = 0x200d;
const SEGMENT_WINDOW = 512;
let segmenter: Intl.Segmenter | undefined;

/** Whether each UTF-16 unit of `text` is one character, so that `length` and indexing are right. */
export function isSimpleText(text: string): boolean {
  spend(text.length >>> 5);
  // A search takes as long to begin as a dozen units take to read.
  let at = 0;
  if (text.length <= 12) { while (at < text.length && text.charCodeAt(at) < 0x300) at++; }
  return at === text.length || !MAY_JOIN.test(text);
}

/** How many units at the start of `text` are sure to be one character each, whatever follows. */
export function simplePrefix(text: string): number {
  const end = text.search(MAY_JOIN);
  const length = (end < 0 ? text.length : end) - 1;
  spend(length + 1 >>> 5);
  return length;
}

function isAt(pattern: RegExp, text: string, offset: number): boolean {
  pattern.lastIndex = offset;
  return pattern.test(text);
}

/** Accents, the keycap, variation selectors and skin tones. */
function isMark(code: number): boolean {
  return code >= 0x300 && (code <= 0x36f || code === 0x20e3 || code === 0xfe0e || code === 0xfe0f ||
    code >= 0x1f3fb && code <= 0x1f3ff);
}

function isFlagHalf(code: number): boolean {
  return code >= 0x1f1e6 && code <= 0x1f1ff;
}

/** Where the character at `start` ends, in a text that does not need the segmenter. */
function characterEnd(text: string, start: number): number {
  const first = text.codePointAt(start)!;
  let end = start + (first > 0xffff ? 2 : 1);
  if (isFlagHalf(first) && isFlagHalf(text.codePointAt(end) ?? 0)) end += 2;
  // A joiner links two pictures if only marks stand between it and the first, which is at `base`.
  for (let base = start, linking = false; end < text.length;) {
    const code = text.codePointAt(end)!;
    if (code === JOINER || isMark(code)) {
      if (base === start && isAt(CONTROL, text, start)) break;
      if (linking) base = end;
      linking = code === JOINER;
    } else if (linking && isAt(PICTURE, text, base) && isAt(PICTURE, text, end)) {
      base = end;
      linking = false;
    } else break;
    end += code > 0xffff ? 2 : 1;
  }
  return end;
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
  if (!NEEDS_SEGMENTER.test(text)) {
    while (done < text.length) found.push(text.slice(done, done = characterEnd(text, done)));
    return found;
  }
  for (const run of text.matchAll(JOINING_RUN)) {
    while (done < run.index) found.push(text[done++]);
    segment(run[0], found);
    done += run[0].length;
  }
  while (done < text.length) found.push(text[done++]);
  return found;
}
