import { WholeFloat } from "../../json/value.ts";
import { Allowance, machine, spend } from "../runtime/machine.ts";
import { Dict, Overlay } from "./dict.ts";
import { KeyTable } from "./key_table.ts";
import { Keyword } from "./keyword.ts";
import { LispSet } from "./set.ts";
import { FEW_KEYS } from "./shapes.ts";
import { Trie } from "./trie.ts";
import { Endless, Fn, Opaque, Reduced, Sym, type Value } from "./types.ts";
import { Listing, Vec } from "./vector.ts";

const HEADER = 16;
const WORD = 8;
/** Strings from this length count once however often they are referred to. */
const SHARED_TEXT = 24;
/** So do this many shorter ones, which is enough for the labels that data repeats. */
const SHARED_SHORT_TEXTS = 4096;
/** So do integers from this many bytes. */
export const SHARED_INTEGER = 256;
/** One string is often in a few places at once: a variable, an argument, a result. */
const REFERENCES_PER_COPY = 4;

/** The least integer that does not fit 64 bits, 128 bits, and so on. */
const bounds: bigint[] = [];

/** The bytes of a large integer: the least power of two that is enough. */
export function bigintBytes(value: bigint): number {
  // Comparing allocates nothing.
  if (value < 0x8000000000000000n && value >= -0x8000000000000000n) return 8;
  const magnitude = value < 0n ? ~value : value;
  let level = 1;
  while (magnitude >= (bounds[level] ??= 1n << BigInt((64 << level) - 1))) level++;
  return 8 << level;
}

/** Adds up storage without recursion, and stops once it passes `limit`. */
class Sizer {
  bytes = 0;
  readonly seen = new Set<unknown>();
  /** The long strings and integers of each size: how many differ, and the further references. */
  readonly shared = new Map<number, { distinct: number; repeats: number }>();
  private allowance: Allowance | undefined;
  private readonly pending: object[] = [];
  private readonly shortTexts = new Set<string>();
  /** V8 keeps one copy of each property name, so naming a string here frees its equal copies. */
  private readonly longTexts: Record<string, boolean> = Object.create(null);

  /** @param exact Whether strings and small collections also count only once. */
  constructor(private readonly exact: boolean, private readonly limit: number) {}

  measure(values: readonly Value[]): this {
    for (const value of values) this.add(value);
    while (this.pending.length > 0 && this.bytes <= this.limit) this.open(this.pending.pop()!);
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
      if (!this.exact) this.bytes += HEADER + part.length;
      else if (this.bytes <= this.limit) this.addText(part);
    } else if (typeof part === "bigint" && this.bytes <= this.limit) {
      const bytes = bigintBytes(part);
      spend(bytes >>> 6);
      this.addShared(bytes, !this.exact || bytes < SHARED_INTEGER || this.isNew(part));
    }
  }

  private addText(text: string): void {
    const { shortTexts, longTexts } = this;
    if (text.length >= SHARED_TEXT) {
      spend(text.length >>> 6);
      this.addShared(text.length, !longTexts[text]);
      longTexts[text] = true;
    } else if (!shortTexts.has(text)) {
      if (shortTexts.size < SHARED_SHORT_TEXTS) shortTexts.add(text);
      this.bytes += HEADER + text.length;
    }
  }

  private addShared(bytes: number, isFirst: boolean): void {
    let tally = this.shared.get(bytes);
    if (!tally) this.shared.set(bytes, tally = { distinct: 0, repeats: 0 });
    if (!isFirst) return void tally.repeats++;
    tally.distinct++;
    this.bytes += HEADER + bytes;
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
    } else if (this.exact && !this.isNew(part)) return;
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

  /** Listing the items lets go of their map. What cannot be listed fits no limit. */
  private addListing(listing: Listing): void {
    const { room } = machine;
    // A charge must not start another count.
    machine.room = 1 << 29;
    try {
      const items = (this.allowance ??= new Allowance(this.limit)).run(() => listing.items());
      if (items) this.add(items);
      else this.bytes += this.limit + 1;
    } finally {
      machine.room = room;
    }
  }

  private openInstance(part: object): void {
    this.bytes += HEADER;
    if (part instanceof WholeFloat) return;
    if (part instanceof Dict) this.addAll(part.base, part.table, part.overlay);
    else if (part instanceof Overlay) this.addAll(part.changes, part.front?.order);
    else if (part instanceof Keyword || part instanceof Sym) this.bytes += part.name.length;
    else if (part instanceof Listing) this.addListing(part);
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
  return new Sizer(true, Infinity).measure([value]).seen.values().some(test);
}

/** A quick size that may count shared parts again. It stops just past `limit`. */
export function roughSize(values: readonly Value[], limit: number): number {
  return new Sizer(false, limit).measure(values).bytes;
}

/**
 * The accounted bytes that `values` keep alive, shared parts once. It stops just past `limit`.
 * @param copies How many strings and integers of each size were made. Equal ones then count as far as they
 * may be separate copies, and the numbers are lowered to what can still be live.
 */
export function retainedSize(
  values: readonly Value[],
  limit = Infinity,
  copies?: Map<number, number>,
): number {
  let { bytes, shared } = new Sizer(true, limit).measure(values);
  for (const [length, made] of copies ?? []) {
    const { distinct = 0, repeats = 0 } = shared.get(length) ?? {};
    const equal = Math.min(made - distinct, Math.floor(repeats / REFERENCES_PER_COPY));
    bytes += Math.max(equal, 0) * length;
    if (repeats === 0) copies!.delete(length);
  }
  return bytes;
}
