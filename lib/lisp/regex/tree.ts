/**
 * A parsed pattern. Character sets and assertions are held as JavaScript source (for the `v`
 * flag) in which every character of the pattern is escaped, so both engines read them alike.
 */
export type Node =
  | CharSet
  | { type: "assert"; source: string; next?: CharSet }
  | { type: "sequence"; items: Node[] }
  | { type: "choice"; options: Node[] }
  | { type: "group"; index: number; body: Node }
  | { type: "atomic"; body: Node }
  | { type: "look"; behind: boolean; negated: boolean; body: Node }
  | { type: "backref"; index: number; ignoreCase: boolean; emptyIfUnset: boolean }
  | Repeat;

/** Matches one code point. `mask` has a bit for each ASCII member, and {@linkcode NON_ASCII}. */
export type CharSet = { type: "set"; source: string; mask: bigint; only?: string };
export type Repeat = { type: "repeat"; body: Node; min: number; max: number; lazy: boolean };
export type Pattern = { root: Node; groupCount: number; names: Map<string, number> };

/** The whole match and its groups, with the offset where it starts. */
export type Match = (string | undefined)[] & { 0: string; index: number };

/** A pattern that does not parse (`syntax`), or a search that needs too much work (`limit`). */
export class RegexError extends Error {
  constructor(readonly kind: "syntax" | "limit", message: string) {
    super(message);
  }
}

/** The mask bit of a set that may hold characters beyond ASCII. */
export const NON_ASCII = 1n << 128n;

/** The JavaScript source of one code point. */
export function escapeCode(code: number): string {
  return `\\u{${code.toString(16)}}`;
}

/** The set of one code point. */
export function literal(code: number): CharSet {
  const mask = code < 128 ? 1n << BigInt(code) : NON_ASCII;
  return { type: "set", source: escapeCode(code), mask, only: String.fromCodePoint(code) };
}

/** The set that the JavaScript class `source` matches. */
export function charSet(source: string): CharSet {
  const members = new RegExp(source, "v");
  let mask = /\^|\?i|\\[psPSDW]|\\u\{(?:[89a-f]\w|\w{3,})\}/.test(source) ? NON_ASCII : 0n;
  for (let code = 0; code < 128; code++) {
    if (members.test(String.fromCharCode(code))) mask |= 1n << BigInt(code);
  }
  return { type: "set", source, mask };
}

/** A mask as a table by character code, whose entry 128 stands for all that is not ASCII. */
export function maskTable(mask: bigint): Uint8Array {
  const bits = mask.toString(2);
  return new Uint8Array(129).map((_, code) => bits[bits.length - 1 - code] === "1" ? 1 : 0);
}

/** The nodes directly inside `node`. */
export function children(node: Node): Node[] {
  if (node.type === "sequence") return node.items;
  if (node.type === "choice") return node.options;
  return "body" in node ? [node.body] : [];
}

/** The fewest and the most code points that `node` can consume. */
export function lengthRange(node: Node): [number, number] {
  if (node.type === "set") return [1, 1];
  if (node.type === "backref") return [0, Infinity];
  if (node.type === "look" || node.type === "assert") return [0, 0];
  const [min, max] = children(node).map(lengthRange).reduce(
    ([a, b], [c, d]) => node.type === "choice" ? [Math.min(a, c), Math.max(b, d)] : [a + c, b + d],
    [node.type === "choice" ? Infinity : 0, 0],
  );
  return node.type === "repeat" ? [min * node.min, max && node.max && max * node.max] : [min, max];
}

/** The one text that `node` matches, when it is only plain characters. */
export function literalText(node: Node): string | undefined {
  if (node.type !== "sequence") return node.type === "set" ? node.only : undefined;
  const parts = node.items.map(literalText);
  return parts.includes(undefined) ? undefined : parts.join("");
}

/** The offset after the code point at `index`. */
export function nextIndex(text: string, index: number): number {
  return index + (text.codePointAt(index)! > 0xffff ? 2 : 1);
}

/** Whether `index` lies between the two UTF-16 units of one code point. */
export function splitsPair(text: string, index: number): boolean {
  return index > 0 && text.codePointAt(index - 1)! > 0xffff;
}
