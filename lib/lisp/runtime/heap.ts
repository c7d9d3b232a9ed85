import { retainedSize, roughSize } from "../values/size.ts";
import type { Value } from "../values/types.ts";
import { LispError } from "./errors.ts";
import { charge, hold, machine } from "./machine.ts";

/** The least time between counts that no charge asked for, and their least spacing by cost. */
const RECOUNT_MS = 40;
const RECOUNT_SPACING = 12;
const MAX_ROOM = 2 ** 30 - 1;

/**
 * Keeps an evaluation's live data within its limit. Charges only say when to look: once they pass
 * the room left, what is still reachable is counted, so garbage costs nothing.
 */
export class Heap {
  room: number;
  /** How many long strings of each length may be live, since strings have no identity to count. */
  private copies: Map<number, number> | undefined;
  private nextCount = RECOUNT_MS;

  constructor(
    private readonly limit: number,
    private readonly roots: () => Value[],
    given: number,
  ) {
    this.room = Math.min(limit - given, MAX_ROOM);
  }

  noteText(length: number): void {
    this.copies ??= new Map();
    this.copies.set(length, (this.copies.get(length) ?? 0) + 1);
  }

  /** Takes in a value that the host made. */
  admit(value: Value): void {
    const bytes = roughSize([value], this.limit);
    if (bytes <= machine.room) return charge(bytes);
    hold(value);
    this.count(0);
  }

  /** Counts now and then in any case, which catches growth that nothing charged for. */
  countIfDue(busyMs: number): void {
    if (busyMs < this.nextCount) return;
    const started = performance.now();
    this.count(0);
    const cost = performance.now() - started;
    this.nextCount = busyMs + Math.max(RECOUNT_MS, cost * RECOUNT_SPACING);
  }

  /** Throws unless the live data and `wanted` more bytes fit. */
  count(wanted: number): void {
    const available = this.limit - wanted;
    const roots = this.roots();
    let live = roughSize(roots, available);
    if (live > available) live = retainedSize(roots, available, this.copies);
    if (!(live <= available)) {
      throw new LispError(
        "memory_exceeded",
        `live data passed the heap limit of ${this.limit} bytes; keep less at once, or reduce as you go`,
        { limit: "heap", bytes: this.limit },
      );
    }
    // A floor on the room keeps a nearly full heap from being counted at every step.
    machine.room = Math.floor(Math.min(Math.max(available - live, this.limit / 4), MAX_ROOM));
  }
}
