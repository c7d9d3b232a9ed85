import { charge } from "../runtime/machine.ts";

const BITS = 4;
const WIDTH = 1 << BITS;
const MASK = WIDTH - 1;
const NODE_BYTES = WIDTH * 8;

type Node = unknown[];

/** A sparse persistent array. Vectors and maps keep their changes to a flat array in one. */
export class Trie<T> {
  constructor(readonly root: Node = new Array(WIDTH), readonly shift = 0) {}

  get(index: number): T | undefined {
    if (index >>> this.shift > MASK) return undefined;
    let node = this.root;
    for (let shift = this.shift; shift > 0; shift -= BITS) {
      node = node[(index >>> shift) & MASK] as Node;
      if (node === undefined) return undefined;
    }
    return node[index & MASK] as T | undefined;
  }

  /** A copy with `value` at `index`. */
  with(index: number, value: T): Trie<T> {
    const { root, shift } = this.reaching(index);
    charge(NODE_BYTES * (shift / BITS + 1));
    const copy = root.slice();
    let node = copy;
    for (let level = shift; level > 0; level -= BITS) {
      const slot = (index >>> level) & MASK;
      node = node[slot] = (node[slot] as Node | undefined)?.slice() ?? new Array(WIDTH);
    }
    node[index & MASK] = value;
    return new Trie(copy, shift);
  }

  /** Writes in place, which is right only when no holder of these nodes reads as far as `index`. */
  fill(index: number, value: T): Trie<T> {
    const trie = this.reaching(index);
    let node = trie.root;
    for (let shift = trie.shift; shift > 0; shift -= BITS) {
      node = (node[(index >>> shift) & MASK] ??= new Array(WIDTH)) as Node;
    }
    node[index & MASK] = value;
    return trie;
  }

  /** A copy that has nothing at `end` or beyond. */
  before(end: number): Trie<T> {
    const { root, shift } = this.reaching(end);
    const cut = (node: Node | undefined, level: number): Node | undefined => {
      if (node === undefined) return undefined;
      const slot = (end >>> level) & MASK;
      const copy = node.slice().fill(undefined, slot);
      if (level > 0) copy[slot] = cut(node[slot] as Node | undefined, level - BITS);
      return copy;
    };
    return new Trie(cut(root, shift), shift);
  }

  private reaching(index: number): Trie<T> {
    if (index >>> this.shift <= MASK) return this;
    // Each change copies the root, so it is no wider than it has to be.
    return new Trie<T>([this.root], this.shift + BITS).reaching(index);
  }
}
