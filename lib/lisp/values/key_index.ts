import { machine } from "../runtime/machine.ts";
import { hash, isOneKey } from "./equality.ts";
import type { Value } from "./types.ts";

/** Below this size the index grows fourfold, as growing costs more than the memory does. */
const SMALL = 1 << 17;
/** Each table is a call of `malloc`, which costs more than this many cells. */
const LEAST = 128;
/** Stands for a table that no key has needed yet. */
const NONE = new Int32Array(1);

/** The latest key that was not found, which is often added next, and its code. */
let missed: Value | undefined;
let missedCode = 0;

/**
 * Finds keys in a list. Unlike a native `Map` it takes any value as a key, and reads a stored key
 * only when its hash code matches, which makes it quicker on large maps.
 */
export class KeyIndex {
  /** The length of its tables: a power of two, and at least twice the number of keys. */
  declare private size: number;
  /** For each integer from zero below `size`, its slot plus one. These need no hashing. */
  private direct: Int32Array = NONE;
  /**
   * In each cell, a slot plus one in the bits that choose a cell, and above them the rest of its
   * key's code. After the cells, the codes by slot.
   */
  private cells: Int32Array = NONE;

  /** @param keys Distinct keys. Call {@linkcode add} before adding to them. */
  constructor(private readonly keys: readonly Value[]) {
    this.size = Math.max(2 << (32 - Math.clz32(keys.length)), LEAST);
    for (let slot = 0; slot < keys.length; slot++) this.enter(keys[slot], slot);
  }

  /** The slot of `key`, or -1. */
  find(key: Value): number {
    if (isBelow(key, this.size)) return this.direct === NONE ? -1 : this.direct[key] - 1;
    const { cells } = this;
    const mask = cells === NONE ? 0 : this.size - 1;
    const code = hash(key);
    for (let cell = code & mask, entry; (entry = cells[cell]) !== 0; cell = cell + 1 & mask) {
      machine.fuel--;
      if ((entry ^ code) > mask) continue;
      const stored = this.keys[(entry & mask) - 1];
      if (stored === key || isOneKey(stored, key)) return (entry & mask) - 1;
    }
    missed = key;
    missedCode = code;
    return -1;
  }

  /** Enters the key that is about to be added to the list. */
  add(key: Value): void {
    const { length } = this.keys;
    if (length * 2 === this.size) this.grow();
    this.enter(key, length);
  }

  private enter(key: Value, slot: number): void {
    if (!isBelow(key, this.size)) {
      this.place(key === missed ? missedCode : hash(key), slot);
    } else (this.direct === NONE ? this.direct = table(this.size) : this.direct)[key] = slot + 1;
  }

  private place(code: number, slot: number): void {
    const { size } = this;
    const cells = this.cells === NONE ? this.cells = table(size + size / 2) : this.cells;
    const mask = size - 1;
    let cell = code & mask;
    for (; cells[cell] !== 0; cell = cell + 1 & mask) machine.fuel--;
    cells[cell] = code & ~mask | slot + 1;
    cells[size + slot] = code;
  }

  /** Nothing here can throw, so no limit leaves the index half made. */
  private grow(): void {
    const { keys, cells, size } = this;
    this.size *= this.size < SMALL ? 4 : 2;
    this.direct = this.cells = NONE;
    for (let slot = 0; slot < keys.length; slot++) {
      if (isBelow(keys[slot], this.size)) this.enter(keys[slot], slot);
      else this.place(cells[size + slot], slot);
    }
  }
}

function isBelow(key: Value, size: number): key is number {
  return typeof key === "number" && key >>> 0 === key && key < size;
}

function table(size: number): Int32Array {
  // A fresh page that is read before it is written faults twice.
  return new Int32Array(size).fill(0);
}
