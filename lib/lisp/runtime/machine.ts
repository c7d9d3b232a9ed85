import type { Value } from "../values/types.ts";
import { LispError } from "./errors.ts";
import type { Evaluation } from "./evaluation.ts";

/** Units of work between looks at the clock. One unit is about one step of a simple loop. */
export const FUEL = 20_000;
/** Characters of joined strings between looks at the clock. */
const JOINED_PER_LOOK = 16_000_000;
/** From this length the heap keeps track of how many copies of a string there may be. */
const LONG_TEXT = 1024;

/** An array for held values. V8 drops its optimized code when one first grows or changes kind. */
export function nothingHeld(): Value[] {
  return [null, null, null, null, null, null, null, null];
}

/** The registers of whichever evaluation is running. Between evaluations nothing is limited. */
class Machine {
  evaluation: Evaluation | undefined = undefined;
  fuel = FUEL;
  /** Bytes that may be charged before live data is counted again. */
  room = 0;
  /** Items of vectors that may be copied for the slower additions made so far. */
  credit = 0;
  /** Set when the evaluation should let other work run. */
  due = false;
  /** The values that running calls hold, up to `top`. */
  held: Value[] = nothingHeld();
  top = 0;
  /** Set while a call runs as plain code that may be abandoned and run again as a generator. */
  attempting = false;
  /** Changes whenever the definitions in view do. */
  epoch = 0;
  loopLimit = Infinity;
  /** Changes at each tool call, print and definition. */
  effects = 0;
  /** Set inside a call that cannot pause. */
  synchronous = false;
  /** When compiling outside an evaluation must end, by `performance.now()`. */
  compileEnd = Infinity;
  /** What bounds the work that is being done outside an evaluation. */
  allowance: Allowance | undefined = undefined;
}

export const machine: Machine = new Machine();

/** Thrown at an attempt that meets an effect or must pause. */
export const ABANDON: unique symbol = Symbol("abandon");

/** Thrown at an attempt that keeps other work waiting. */
export const TOO_LONG: unique symbol = Symbol("too long");

/** Looks at the clock. Throws once the deadline has passed. */
export function refuel(): void {
  const used = FUEL - machine.fuel;
  machine.fuel = FUEL;
  if (machine.evaluation) machine.evaluation.checkClock();
  else if (machine.allowance && (machine.allowance.units -= used) < 0) throw machine.allowance;
  else if (performance.now() > machine.compileEnd) {
    throw new LispError("timeout", "compiling took too long; split the source into smaller parts");
  }
}

/**
 * Bounds the work of reading a value outside an evaluation, where no deadline holds. That can be
 * much, since the keys of a map are sorted only when it is read.
 */
export class Allowance {
  units: number;

  /** Enough to sort keys of `bytes` in all. */
  constructor(bytes = 0) {
    this.units = Math.max(bytes, 1_000_000) * 64;
  }

  /** The result of `work`, or `undefined` if it needs more than is left, or more stack. */
  run<T>(work: () => T): T | undefined {
    if (machine.evaluation || machine.allowance) return work();
    machine.allowance = this;
    try {
      return work();
    } catch (thrown) {
      if (thrown === this || thrown instanceof RangeError) return undefined;
      throw thrown;
    } finally {
      machine.allowance = undefined;
    }
  }
}

/** Accounts for work, about one unit for each item visited. */
export function spend(units: number): void {
  if ((machine.fuel -= units) < 0) refuel();
}

/** Accounts for one step of a generator's loop: `if (tick()) yield;`. */
export function tick(): boolean {
  spend(1);
  return machine.due;
}

/** Accounts for memory, and the work of filling it, before it is allocated. */
export function charge(bytes: number): void {
  if ((machine.room -= bytes) < 0) {
    if (machine.evaluation) machine.evaluation.heap.count(bytes);
    else machine.room = 1 << 29;
  }
  spend(bytes >>> 3);
}

/** {@linkcode charge} for an array of `count` items. */
export function chargeItems(count: number): void {
  charge(16 + count * 8);
}

/** {@linkcode charge} for a new string of `length` characters. */
export function chargeText(length: number): void {
  charge(16 + length);
  if (length >= LONG_TEXT) machine.evaluation?.heap.noteCopy(length);
}

/**
 * {@linkcode chargeText} for a string that adds to one of `kept` characters. A string that grows step
 * by step pays only for what is added; each further string made from the same one pays in full.
 */
export function chargeJoined(kept: number, length: number): void {
  const { evaluation } = machine;
  if (kept < LONG_TEXT || !evaluation?.heap.extendCopy(kept, length)) return chargeText(length);
  charge(16 + length - kept);
  // Whatever reads the string first copies it whole, which no fuel pays for.
  if ((evaluation.heap.joined += length) % JOINED_PER_LOOK < length) evaluation.checkClock();
}

/**
 * Counts a value that a builtin is building as live until the builtin returns. An array may go on
 * growing afterwards. Arguments are held already.
 */
export function hold<T extends Value>(value: T): T {
  machine.held[machine.top++] = value;
  return value;
}

/** Call before changing state that outlives the call, in a function that is not a generator. */
export function impure(): void {
  if (machine.attempting) throw ABANDON;
}

/** The evaluation's clock, in milliseconds since 1970. */
export function now(): number {
  impure();
  return machine.evaluation!.now();
}

/** Runs the host's code, which may start other evaluations, outside the current one. */
export function withoutLimits<T>(work: () => T): T {
  const { evaluation, room, held, top, epoch, loopLimit } = machine;
  machine.evaluation = undefined;
  try {
    return work();
  } finally {
    machine.evaluation = evaluation;
    machine.room = room;
    machine.held = held;
    machine.top = top;
    machine.epoch = epoch;
    machine.loopLimit = loopLimit;
  }
}

/** Compiles outside any evaluation, and throws a timeout if that takes more than `ms`. */
export function compileWithin<T>(ms: number, work: () => T): T {
  machine.compileEnd = performance.now() + ms;
  try {
    return withoutLimits(work);
  } finally {
    machine.compileEnd = Infinity;
  }
}
