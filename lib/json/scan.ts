/** One pass for what `JSON.parse` would hide, over bytes, which are quicker than a string. */

/** What a scan finds. */
export interface Outline {
  readonly members: number;
  /** Whether any key has an escape. */
  readonly escapedKey: boolean;
  /** Whether an object may have a key twice. Only counting its members after parsing can tell. */
  readonly mayRepeat: boolean;
  /** The offset at which it stopped, too deep or told to, or -1. */
  readonly stoppedAt: number;
}

/** Is given the place of a number that `JSON.parse` may spoil, and says whether to go on. */
type OnDoubt = (start: number, end: number) => boolean;

/** Low enough for every recursive walk of a parsed value to fit the stack. */
export const MAX_JSON_DEPTH = 512;

const QUOTE = 0x22;
const BACKSLASH = 0x5c;
/** After this many bytes of a string, a search for its end is worth the call. */
const SHORT_STRING = 48;

/** The keys of an object with more than this many are not compared. */
const MAX_COMPARED = 40;

/** For each open object a zero, and then a sample of each of its keys. */
let samples: Int32Array | undefined;

/** Enters the key between two quotes at `top`, and tells whether its object may have it already. */
function isRepeat(bytes: Uint8Array, opening: number, closing: number, top: number): boolean {
  const sample = closing - opening << 23 ^ bytes[opening + 1] << 16 ^
      bytes[opening + closing >> 1] << 8 ^ bytes[closing - 1] << 1 | 1;
  let at = top - 1;
  while (at >= 0 && samples![at] !== 0 && samples![at] !== sample) at--;
  samples![top] = sample;
  return samples![at] !== 0 || top - at > MAX_COMPARED || top >= samples!.length;
}

/** Scans UTF-8 text. It need not be JSON, but then the outline means nothing. */
export function scan(bytes: Uint8Array, maxDepth: number, onDoubt: OnDoubt): Outline {
  const { length } = bytes;
  let members = 0, depth = 0, escapedKey = false, mayRepeat = false, top = 0;
  const open = samples ??= new Int32Array(1024);
  // Where the latest string stands, and whether it was skipped without a look for escapes.
  let opening = 0, closing = 0, skipped = false;
  for (let at = 0; at < length; at++) {
    const code = bytes[at];
    if (code === QUOTE) {
      const stop = Math.min((opening = at) + SHORT_STRING, length);
      while (++at < stop && bytes[at] !== QUOTE && bytes[at] !== BACKSLASH);
      skipped = at === length || bytes[at] !== QUOTE;
      if (skipped) at = closingQuote(bytes, at);
      closing = at;
    } else if (code === 0x3a) {
      members++;
      if (skipped) escapedKey ||= bytes.subarray(opening, at).includes(BACKSLASH);
      skipped = false;
      mayRepeat ||= escapedKey || isRepeat(bytes, opening, closing, top++);
    } else if ((code | 0x20) === 0x7d) {
      depth--;
      if (code === 0x7d && !mayRepeat) { while (top > 0 && open[--top] !== 0); }
    } else if ((code | 0x20) === 0x7b) {
      mayRepeat ||= top === open.length;
      if (code === 0x7b && !mayRepeat) open[top++] = 0;
      if (++depth > maxDepth) return { members, escapedKey, mayRepeat, stoppedAt: at };
    } else if (code === 0x2d || (code >= 0x30 && code <= 0x39)) {
      const start = at;
      let exponent = false;
      let point = -1;
      for (; at + 1 < length; at++) {
        const next = bytes[at + 1];
        if (next >= 0x30 && next <= 0x39) continue;
        if (next === 0x2e) point = at + 1;
        else if ((next | 0x20) === 0x65 || next === 0x2b || next === 0x2d) exponent = true;
        else break;
      }
      const isPlain = point < 0
        ? at - start < 15 && !(code === 0x2d && bytes[start + 1] === 0x30)
        : isPlainFraction(bytes, start, point, at);
      if (isPlain && !exponent) continue;
      if (!onDoubt(start, at + 1)) return { members, escapedKey, mayRepeat, stoppedAt: start };
    }
  }
  return { members, escapedKey, mayRepeat, stoppedAt: -1 };
}

/** Whether a number with a point and no exponent is surely no whole float. */
function isPlainFraction(bytes: Uint8Array, start: number, point: number, last: number): boolean {
  if (last - start < 15 && bytes[last] !== 0x30) return true;
  // Only a long run of zeros or nines can round to a whole number.
  const tenths = bytes[point + 1];
  let at = point + 1;
  if (tenths === 0x30 || tenths === 0x39) { while (at <= last && bytes[at] === tenths) at++; }
  return at <= last && at - start < 15;
}

function closingQuote(bytes: Uint8Array, at: number): number {
  for (; (at = bytes.indexOf(QUOTE, at)) >= 0; at++) {
    let before = at - 1;
    while (bytes[before] === BACKSLASH) before--;
    if ((at - before) % 2 === 1) return at;
  }
  return bytes.length;
}
