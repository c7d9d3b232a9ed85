import type { Local } from "./ir.ts";

/** A variable whose value must be counted while anything claims it. */
interface Slot {
  readonly code: string;
  claims: number;
  /** Its place among the held values, or -1 while it has none. */
  index: number;
}

/** A binding or an operand that needs a slot. */
interface Claim {
  readonly slot: Slot;
  /** Whether the slot ends with it. */
  readonly isFirst: boolean;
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
  private readonly claims: Claim[] = [];
  private readonly bindings = new Map<Local, Claim>();
  /** The slots that may be claimed again. */
  private readonly slots = new Map<string, Slot>();
  /** How many of the claims have been registered, and how many places that took. */
  private registered = 0;
  private stored = 0;
  private unclaimed: Slot[] = [];

  get size(): number {
    return this.claims.length;
  }

  /** Holds a value until it is released, or, for a binding, until its last use. */
  hold(code: string, local?: Local): void {
    const uses = local?.uses ?? Infinity;
    if (uses === 0) return;
    const known = this.slots.get(code);
    const slot = known ?? { code, claims: 0, index: -1 };
    const claim = { slot, isFirst: !known, uses, loops: this.loops };
    slot.claims++;
    this.slots.set(code, slot);
    this.claims.push(claim);
    if (local) this.bindings.set(local, claim);
  }

  /** Notes a use of a binding. One inside a loop may come round again. */
  use(local: Local): void {
    const claim = this.bindings.get(local);
    if (claim?.loops === this.loops && --claim.uses === 0) this.drop(claim.slot);
  }

  private drop(slot: Slot): void {
    if (--slot.claims === 0) this.unclaimed.push(slot);
  }

  /** Lets go of all but the first `size` values. */
  release(size: number): void {
    for (const claim of this.claims.splice(size)) {
      const { slot, isFirst, uses } = claim;
      claim.uses = 0;
      if (uses > 0) this.drop(slot);
      if (!isFirst) continue;
      if (slot.index >= 0) this.stored = Math.min(this.stored, slot.index);
      slot.index = -1;
      if (this.slots.get(slot.code) === slot) this.slots.delete(slot.code);
    }
    this.registered = Math.min(this.registered, size);
  }

  /** The statements that bring the registers up to date. */
  register(): string {
    this.used = true;
    let code = "";
    for (const slot of this.unclaimed) {
      if (slot.claims > 0 || this.slots.get(slot.code) !== slot) continue;
      this.slots.delete(slot.code);
      if (slot.index >= 0) code += `m.held[base+${slot.index}]=null;`;
    }
    this.unclaimed = [];
    for (; this.registered < this.claims.length; this.registered++) {
      const { slot, isFirst } = this.claims[this.registered];
      if (!isFirst || slot.claims === 0) continue;
      code += `m.held[base+${slot.index = this.stored++}]=${slot.code};`;
    }
    return `${code}m.top=base+${this.stored};`;
  }
}
