import { spend } from "../runtime/machine.ts";
import { hash, sameKey } from "./equality.ts";
import type { Value } from "./types.ts";

/**
 * Finds keys in a list by their hash codes. Unlike a native `Map` it takes any value as a key, and
 * reads a stored key only when its code matches, which makes it quicker on large maps.
 */
export class KeyIndex {
  /** Pairs of a hash code and a slot plus one. At least half are empty. */
  private cells: Int32Array;
  /** An update looks its key up several times in a row, and then adds it. */
  private lastKey: Value | undefined;
  private lastCode = 0;
  private lastCell = 0;

  /** @param keys Distinct keys. Call {@linkcode add} before adding to them. */
  constructor(private readonly keys: readonly Value[]) {
    this.cells = new Int32Array(4 << (32 - Math.clz32(keys.length)));
    for (let slot = 0; slot < keys.length; slot++) place(this.cells, hash(keys[slot]), slot + 1);
  }

  /** The slot of `key`, or -1. */
  find(key: Value): number {
    const { cells, keys } = this;
    if (key === this.lastKey) return cells[this.lastCell + 1] - 1;
    const code = hash(key);
    const mask = cells.length - 1;
    let cell = code * 2 & mask;
    for (; cells[cell + 1] !== 0; cell = cell + 2 & mask) {
      if (cells[cell] === code && matches(keys[cells[cell + 1] - 1], key)) break;
      spend(1);
    }
    this.lastKey = key;
    this.lastCode = code;
    this.lastCell = cell;
    return cells[cell + 1] - 1;
  }

  /** Enters the key that is about to be added to the list. */
  add(key: Value): void {
    const { length } = this.keys;
    if (length * 4 >= this.cells.length) this.grow();
    this.find(key);
    this.cells[this.lastCell] = this.lastCode;
    this.cells[this.lastCell + 1] = length + 1;
  }

  private grow(): void {
    const { cells } = this;
    // A limit may strike meanwhile, so the larger table is put to use only once it is whole.
    const larger = new Int32Array(cells.length * 2);
    for (let cell = 0; cell < cells.length; cell += 2) {
      if (cells[cell + 1] !== 0) place(larger, cells[cell], cells[cell + 1]);
    }
    this.cells = larger;
    this.lastKey = undefined;
  }
}

/** NaN matches itself here, or each one would search past all the others. */
function matches(stored: Value, key: Value): boolean {
  return Object.is(stored, key) || sameKey(stored, key);
}

/** Fills the first free cell for `code`. */
function place(cells: Int32Array, code: number, entry: number): void {
  const mask = cells.length - 1;
  let cell = code * 2 & mask;
  for (; cells[cell + 1] !== 0; cell = cell + 2 & mask) spend(1);
  cells[cell] = code;
  cells[cell + 1] = entry;
}
