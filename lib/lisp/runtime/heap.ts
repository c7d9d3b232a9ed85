import { detachSubstrings, retainedSize, roughSize } from "../values/size.ts";
import type { Value } from "../values/types.ts";
import { LispError } from "./errors.ts";
import { charge, hold, machine } from "./machine.ts";

/** The least time between counts that no charge asked for, and their least spacing by cost. */
const RECOUNT_MS = 40;
const RECOUNT_SPACING = 12;
/** How much long text may be made before substrings are parted from it. */
const DETACH_AFTER = 32_000_000;
const MAX_ROOM = 2 ** 30 - 1;
/** A watched heap is counted again when it may have doubled, or grown by this much. */
const WATCH_STEP = 1_000_000;

/**
 * Keeps an evaluation's live data within its limit. Charges only say when to look: once they pass
 * the room left, what is still reachable is counted, so garbage costs nothing.
 */
export class Heap {
  room: number;
  /** Characters of long strings made since substrings were last detached. */
  longText = 0;
  /** The live bytes at the latest count. */
  live: number;
  /** How many long strings of each length may be live, since strings have no identity to count. */
  private copies: Map<number, number> | undefined;
  private nextCount = RECOUNT_MS;
  private nextDetach = 0;

  constructor(
    private readonly limit: number,
    private readonly roots: () => Value[],
    given: number,
    private readonly watched = false,
  ) {
    this.live = given;
    this.room = Math.min(limit - given, this.maxRoom());
  }

  noteText(length: number): void {
    this.longText += length;
    this.copies ??= new Map();
    this.copies.set(length, (this.copies.get(length) ?? 0) + 1);
  }

  /** Takes in a value that the host made. */
  admit(value: Value): void {
    const bytes = roughSize([value], this.limit);
    this.longText += bytes;
    if (bytes <= machine.room) return charge(bytes);
    hold(value);
    this.count(0);
  }

  /** Counts now and then in any case, which catches growth that nothing charged for. */
  countIfDue(busyMs: number): void {
    if (busyMs < (this.longText > DETACH_AFTER ? this.nextDetach : this.nextCount)) return;
    const started = performance.now();
    this.count(0);
    const cost = performance.now() - started;
    this.nextCount = busyMs + Math.max(RECOUNT_MS, cost * RECOUNT_SPACING);
    this.nextDetach = busyMs + cost + RECOUNT_MS / 2;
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
    if (this.longText > DETACH_AFTER) {
      this.longText = 0;
      detachSubstrings(roots, this.limit);
    }
    this.live = live + wanted;
    // A floor on the room keeps a nearly full heap from being counted at every step.
    machine.room = Math.floor(Math.min(Math.max(available - live, this.limit / 4), this.maxRoom()));
  }

  private maxRoom(): number {
    return this.watched ? Math.min(Math.max(this.live, WATCH_STEP), MAX_ROOM) : MAX_ROOM;
  }
}
