import { retainedSize, roughSize } from "../values/size.ts";
import type { Value } from "../values/types.ts";
import { LispError } from "./errors.ts";
import { charge, hold, machine } from "./machine.ts";

/** The least time between counts that no charge asked for, and their least spacing by cost. */
const RECOUNT_MS = 40;
const RECOUNT_SPACING = 12;
/** Bytes a millisecond, above what unnoticed steps can allocate. The first count waits accordingly. */
const FASTEST_GROWTH = 2_000_000;
/** Past this many characters joined without a charge, counts are spaced more closely. */
const MUCH_JOINED = 32_000_000;
const JOINED_SPACING = 3;
const MAX_ROOM = 2 ** 30 - 1;
/** A watched heap is counted again when it may have doubled, or grown by this much. */
const WATCH_STEP = 1_000_000;

/**
 * Keeps an evaluation's live data within its limit. Charges only say when to look: once they pass
 * the room left, what is still reachable is counted, so garbage costs nothing.
 */
export class Heap {
  room: number;
  /** Characters of the strings that were extended since the latest count. */
  joined = 0;
  /** The live bytes at the latest count. */
  live: number;
  /** How many long strings and integers of each size may be live, as they have no identity to count. */
  private copies: Map<number, number> | undefined;
  private nextCount: number;
  private nextJoinedCount = 0;
  private counting = false;

  constructor(
    private readonly limit: number,
    private readonly roots: () => Value[],
    given: number,
    private readonly watched: boolean,
  ) {
    this.live = given;
    this.room = Math.min(limit - given, this.maxRoom());
    this.nextCount = Math.max(RECOUNT_MS, this.room / FASTEST_GROWTH);
  }

  /** Notes a new long string, or a large integer, of `bytes`. */
  noteCopy(bytes: number): void {
    this.copies ??= new Map();
    this.copies.set(bytes, (this.copies.get(bytes) ?? 0) + 1);
  }

  /** Lets a string that was paid for grow from `from` to `to` characters, if there is one. */
  extendCopy(from: number, to: number): boolean {
    const made = this.copies?.get(from);
    if (!made) return false;
    if (made === 1) this.copies!.delete(from);
    else this.copies!.set(from, made - 1);
    this.noteCopy(to);
    return true;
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
    const due = this.joined > MUCH_JOINED ? this.nextJoinedCount : this.nextCount;
    if (busyMs < due || this.counting) return;
    const started = performance.now();
    this.count(0);
    const cost = performance.now() - started;
    this.nextCount = busyMs + Math.max(RECOUNT_MS, cost * RECOUNT_SPACING);
    this.nextJoinedCount = busyMs + cost * (1 + JOINED_SPACING);
  }

  /** Throws unless the live data and `wanted` more bytes fit. */
  count(wanted: number): void {
    const available = this.limit - wanted;
    const live = this.measure(available);
    if (!(live <= available)) {
      throw new LispError(
        "memory_exceeded",
        `live data passed the heap limit of ${this.limit} bytes; keep less at once, or reduce as you go`,
        { limit: "heap", bytes: this.limit },
      );
    }
    this.joined = 0;
    this.live = live + wanted;
    // A floor on the room keeps a nearly full heap from being counted at every step.
    machine.room = Math.floor(Math.min(Math.max(available - live, this.limit / 4), this.maxRoom()));
  }

  private measure(available: number): number {
    const roots = this.roots();
    // Counting looks at the clock, which must not start another count.
    this.counting = true;
    try {
      const rough = roughSize(roots, available);
      return rough > available ? retainedSize(roots, available, this.copies) : rough;
    } finally {
      this.counting = false;
    }
  }

  private maxRoom(): number {
    return this.watched ? Math.min(Math.max(this.live, WATCH_STEP), MAX_ROOM) : MAX_ROOM;
  }
}
