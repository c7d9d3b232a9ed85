/**
 * Runs a chain such as `(reduce f init (filter g (map h xs)))` on a few items at a time, so that
 * what passes between its stages dies young. Each chunk is an attempt: at an effect or an error all
 * is dropped, and the stages run one after another as written.
 */

import {
  hold,
  isVector,
  items,
  pending,
  Reduced,
  type Result,
  type Steps,
  type Value,
  vectorSlice,
} from "../../core.ts";
import { Exit } from "../../runtime/host.ts";
import { ABANDON, machine, refuel, TOO_LONG } from "../../runtime/machine.ts";
import { callback } from "./arguments.ts";
import { Integers } from "./generators.ts";
import { windows } from "./partitions.ts";
import { unreduced } from "./stage.ts";
import { reduceVector } from "./sweeps.ts";
import { emitAll } from "./visit.ts";

/** Fewer items than this leave too little garbage to matter. */
export const MIN_CHUNKED = 2048;
const FIRST_CHUNK = 64;
const MAX_CHUNK = 512;
/** A chunk that takes less than this may be followed by a larger one. */
const QUICK_MS = 1;
/** Drops an attempt that is neither too long nor impure. */
const FAILED = Symbol("failed");

/** The items that enter a chain, which are made only when asked for. */
interface Feed {
  readonly length: number;
  slice(from: number, to: number): Value;
}

function partitionFeed(args: readonly Value[]): Feed | undefined {
  const [size, step] = [args[0], args.at(-2)] as number[];
  const coll = args.at(-1)!;
  if (args.length > 3 || !isVector(coll)) return undefined;
  if (![size, step].every((n) => Number.isSafeInteger(n) && n > 0)) return undefined;
  return {
    length: Math.floor((coll.length - size) / step) + 1,
    slice: (from, to) =>
      windows(
        "partition",
        size,
        step,
        vectorSlice(coll, from * step, (to - 1) * step + size),
      ) as Value,
  };
}

function vectorFeed([coll]: readonly Value[]): Feed | undefined {
  if (!isVector(coll)) return undefined;
  return { length: coll.length, slice: (from, to) => vectorSlice(coll, from, to) };
}

/** The builtins whose result a chain can read without its being made whole. */
export const FEEDS: ReadonlyMap<string | undefined, typeof vectorFeed> = new Map([
  ["range", Integers.of],
  ["partition", partitionFeed],
]);

/** The builtins that give the same for a vector as for its chunks in turn. */
export const STAGES: ReadonlySet<string> = new Set(["map", "filter", "remove", "keep", "mapcat"]);

/** One of {@linkcode STAGES}. */
export type StageBuiltin = (f: Value, coll: Value) => Result;

/** One chain of a program. */
export class Pipeline {
  /** An evaluation in which it had to be dropped, and so is not tried again. */
  private failedIn = 0;

  /**
   * @param feed The builtin that makes its input, if that is one of {@linkcode FEEDS}.
   * @param stages The builtins that it goes through, in order.
   * @param reduces Whether it ends in `reduce`, and not in a vector.
   */
  constructor(
    private readonly feed: string | undefined,
    private readonly stages: readonly StageBuiltin[],
    private readonly reduces: boolean,
  ) {}

  /**
   * Its value in a vector, or nil if the stages must run one after another.
   * @param given The arguments of the feed.
   * @param fs Each stage's function, and then that of `reduce` and any initial total.
   */
  run(given: readonly Value[], fs: readonly Value[]): Result {
    const feed = (FEEDS.get(this.feed) ?? vectorFeed)(given);
    if (!feed || !(feed.length >= MIN_CHUNKED) || this.failedIn === machine.evaluation!.id) {
      return null;
    }
    const total = hold(this.reduces ? fs.slice(this.stages.length + 1) : [[]]);
    if (!machine.attempting) return this.steps(feed, fs, total);
    try {
      for (let from = 0; from < feed.length; from += MAX_CHUNK) {
        this.pass(feed, from, MAX_CHUNK, fs, total);
      }
    } catch (thrown) {
      // An earlier stage might have ended the program first, so the attempt must not honour this.
      throw thrown instanceof Exit ? FAILED : thrown;
    }
    return outcome(total);
  }

  private *steps(feed: Feed, fs: readonly Value[], total: Value[]): Steps {
    for (let from = 0, size = FIRST_CHUNK; from < feed.length;) {
      refuel();
      if (machine.due) yield;
      const started = performance.now();
      const thrown = attemptChunk(() => this.pass(feed, from, size, fs, total));
      if (thrown === undefined) {
        from += size;
        if (performance.now() - started < QUICK_MS) size = Math.min(size * 2, MAX_CHUNK);
      } else if (thrown === TOO_LONG && size > 1) size = Math.ceil(size / 8);
      else {
        this.failedIn = machine.evaluation!.id;
        return null;
      }
    }
    return outcome(total);
  }

  /** Takes one chunk through every stage. `total` changes only once nothing can fail. */
  private pass(feed: Feed, from: number, size: number, fs: readonly Value[], total: Value[]): void {
    const { stages } = this;
    const { top } = machine;
    let chunk = feed.slice(from, Math.min(from + size, feed.length));
    for (let i = 0; i < stages.length; i++) chunk = finished(stages[i](fs[i], hold(chunk)));
    const all = hold(items(chunk, "map"));
    if (this.reduces) reduceChunk(fs[stages.length], total, all, from === 0);
    else emitAll(total[0] as Value[], all);
    machine.top = top;
  }
}

/** Reduces a chunk into `total`, which is empty until there is one. */
function reduceChunk(f: Value, total: Value[], chunk: readonly Value[], isFirst: boolean): void {
  callback(f, 2, "reduce");
  const from = total.length === 0 ? 1 : 0;
  const initial = from === 0 ? total[0] : chunk[0];
  if (initial instanceof Reduced) {
    // `reduce` passes on a `reduced` that it starts with. After any other, only the stages go on.
    if (isFirst || from === 1) throw FAILED;
  } else if (chunk.length > 0) total[0] = finished(reduceVector(f, initial, chunk, from));
}

/** With nothing to reduce, it is for `reduce` to say what the result is. */
function outcome(total: readonly Value[]): Value {
  return total.length === 0 ? null : [unreduced(total[0])];
}

function finished(result: Result): Value {
  if (pending(result)) throw ABANDON;
  return result;
}

/** Runs `work` as `attempt` of `closure.ts` runs a call, and gives what it threw, if anything. */
function attemptChunk(work: () => void): unknown {
  const { top, synchronous } = machine;
  machine.attempting = true;
  machine.evaluation!.attemptStart = 0;
  try {
    work();
  } catch (thrown) {
    machine.top = top;
    machine.synchronous = synchronous;
    return thrown;
  } finally {
    machine.attempting = false;
  }
}
