import type { Local } from "./ir.ts";

interface Slot {
  readonly code: string;
  /** For a binding, the uses still to be emitted. */
  uses: number;
  readonly loops: number;
}

/**
 * Tracks which values an emitted function holds, and writes the statements that register them for
 * the heap count. Nothing is written until something may allocate.
 */
export class Frame {
  /** Whether any statement needs the register `base`. */
  used = false;
  /** How many loops the code being emitted is in. */
  loops = 0;
  private readonly slots: Slot[] = [];
  private readonly bindings = new Map<Local, number>();
  private stored = 0;
  private dead: number[] = [];

  get size(): number {
    return this.slots.length;
  }

  /** Holds a value until it is released, or, for a binding, until its last use. */
  hold(code: string, local?: Local): void {
    if (local) this.bindings.set(local, this.slots.length);
    this.slots.push({ code, uses: local?.uses ?? Infinity, loops: this.loops });
  }

  /** Notes a use of a binding. One inside a loop may come round again. */
  use(local: Local): void {
    const index = this.bindings.get(local);
    if (index === undefined) return;
    const slot = this.slots[index];
    if (slot.loops === this.loops && --slot.uses === 0) this.dead.push(index);
  }

  /** Lets go of all but the first `size` values. */
  release(size: number): void {
    this.slots.length = size;
    this.stored = Math.min(this.stored, size);
    this.dead = this.dead.filter((index) => index < size);
  }

  /** The statements that bring the registers up to date. */
  register(): string {
    this.used = true;
    let code = "";
    for (const index of this.dead) if (index < this.stored) code += `m.held[base+${index}]=null;`;
    this.dead = [];
    for (; this.stored < this.slots.length; this.stored++) {
      const slot = this.slots[this.stored];
      code += `m.held[base+${this.stored}]=${slot.uses > 0 ? slot.code : "null"};`;
    }
    return `${code}m.top=base+${this.stored};`;
  }
}
