import { WholeFloat } from "../../json/value.ts";
import { Dict } from "./dict.ts";
import { FEW_KEYS, KeyTable } from "./key_table.ts";
import { Keyword } from "./keyword.ts";
import { LispSet } from "./set.ts";
import { Trie } from "./trie.ts";
import { Endless, Fn, Opaque, Reduced, Sym, type Value } from "./types.ts";
import { Vec } from "./vector.ts";

const HEADER = 16;
const WORD = 8;
/** Strings from this length count once however often they are referred to. */
const SHARED_TEXT = 24;
/** One string is often in a few places at once: a variable, an argument, a result. */
const REFERENCES_PER_COPY = 4;

function bigintBytes(value: bigint): number {
  let bits = 128;
  while (BigInt.asIntN(bits, value) !== value) bits *= 2;
  return bits / 8;
}

/** Adds up storage without recursion, and stops once it passes `limit`. */
class Sizer {
  bytes = 0;
  readonly seen = new Set<unknown>();
  /** References to long strings beyond the first, by length. */
  readonly repeats = new Map<number, number>();
  private readonly pending: object[] = [];

  /** @param exact Whether strings and small collections also count only once. */
  constructor(private readonly exact: boolean, private readonly onText?: (text: string) => void) {}

  measure(values: readonly Value[], limit: number): this {
    for (const value of values) this.add(value);
    while (this.pending.length > 0 && this.bytes <= limit) this.open(this.pending.pop()!);
    return this;
  }

  private isNew(part: unknown): boolean {
    const { size } = this.seen;
    return this.seen.add(part).size > size;
  }

  private add(part: unknown): void {
    if (typeof part === "object") {
      if (part !== null) this.pending.push(part);
    } else if (typeof part === "string") {
      this.onText?.(part);
      if (!this.exact || part.length < SHARED_TEXT) this.bytes += HEADER + part.length;
      else this.pending.push(new String(part));
    } else if (typeof part === "bigint" && this.isNew(part)) this.bytes += bigintBytes(part);
  }

  private addAll(first: unknown, second: unknown, third?: unknown): void {
    this.add(first);
    this.add(second);
    this.add(third);
  }

  private open(part: object): void {
    if (Array.isArray(part)) {
      if ((this.exact || part.length > FEW_KEYS) && !this.isNew(part)) return;
      this.bytes += HEADER + part.length * WORD;
      for (let i = 0; i < part.length; i++) this.add(part[i]);
    } else if (this.exact && !(part instanceof String) && !this.isNew(part)) return;
    else if (Object.getPrototypeOf(part) === Object.prototype) {
      let count = 0;
      for (const key in part) {
        // Records share their key strings; an object with many keys is a table of its own.
        this.bytes += ++count > FEW_KEYS || key.length > 64 ? HEADER * 2 + key.length : WORD;
        this.add((part as Record<string, unknown>)[key]);
      }
      this.bytes += HEADER;
    } else this.openInstance(part);
  }

  private openInstance(part: object): void {
    if (part instanceof String) {
      const { length } = part;
      if (this.isNew(part.valueOf())) this.bytes += HEADER + length;
      else this.repeats.set(length, (this.repeats.get(length) ?? 0) + 1);
      return;
    }
    this.bytes += HEADER;
    if (part instanceof WholeFloat) return;
    if (part instanceof Dict) this.addAll(part.base, part.table, part.changes);
    else if (part instanceof Keyword || part instanceof Sym) this.bytes += part.name.length;
    else if (part instanceof Vec) this.addAll(part.base, part.back, part.front);
    else if (part instanceof Trie) this.add(part.root);
    else if (part instanceof LispSet) this.add(part.dict);
    else if (part instanceof Reduced) this.add(part.value);
    else if (part instanceof Opaque) this.bytes += part.bytes();
    else if (!this.exact && !this.isNew(part)) return;
    else if (part instanceof KeyTable) this.addAll(part.keys, part.comparator?.source);
    else if (part instanceof Fn || part instanceof Endless) this.add(part.captured);
  }
}

/** Whether `test` holds for `value` or for any collection or function that it keeps alive. */
export function holdsAny(value: Value, test: (part: unknown) => boolean): boolean {
  return new Sizer(true).measure([value], Infinity).seen.values().some(test);
}

/** V8 copies a shorter substring rather than pointing into its source. */
const MIN_SLICE = 13;

/**
 * Frees the long strings that substrings in `values` were cut from, and would keep alive uncounted.
 * Using a string as a property name makes V8 give it storage of its own.
 */
export function detachSubstrings(values: readonly Value[], limit: number): void {
  const detach = (text: string) => {
    if (text.length >= MIN_SLICE) Object.create(null)[text] = null;
  };
  const rough = new Sizer(false, detach).measure(values, limit);
  if (rough.bytes > limit) new Sizer(true, detach).measure(values, limit);
}

/** A quick size that may count shared parts again. It stops just past `limit`. */
export function roughSize(values: readonly Value[], limit: number): number {
  return new Sizer(false).measure(values, limit).bytes;
}

/**
 * The accounted bytes that `values` keep alive, shared parts once. It stops just past `limit`.
 * @param copies How many strings of each length were made. Equal strings then count as far as they
 * may be separate copies, and the numbers are lowered to what can still be live.
 */
export function retainedSize(
  values: readonly Value[],
  limit = Infinity,
  copies?: Map<number, number>,
): number {
  let { bytes, repeats } = new Sizer(true).measure(values, limit);
  for (const [length, made] of copies ?? []) {
    const live = Math.min(made - 1, Math.floor((repeats.get(length) ?? 0) / REFERENCES_PER_COPY));
    bytes += live * length;
    if (!repeats.has(length)) copies!.delete(length);
  }
  return bytes;
}
