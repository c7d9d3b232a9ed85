import type { Definitions } from "../api.ts";
import type { Steps, Value } from "../values/types.ts";
import { machine, nothingHeld, spend } from "./machine.ts";

/** Printed lines. A parallel call's lines sit in a list of their own, to keep input order. */
export type Prints = (string | Prints)[];

let epochs = 0;

function nextEpoch(): number {
  return epochs = (epochs + 1) & 0x3fffffff;
}

/** One thread of an evaluation: the main one, or a worker of `pmap`. */
export class Task {
  /** The calls in progress. Keeping them here, off the native stack, lets recursion go deep. */
  readonly stack: Steps[] = [];
  held: Value[] = nothingHeld();
  top = 0;
  /** What the innermost call resumes with. */
  sent: Value = null;
  /** An error that the innermost call resumes with instead. */
  failure: { error: unknown } | undefined;
  prints: Prints = [];
  epoch = nextEpoch();
  /** How many workers of its `pmap` are still running. */
  waitingFor = 0;
  private changed: Map<string, Value> | undefined;

  /** @param reserved The parallel slots that its own and the enclosing `pmap` calls take. */
  constructor(
    private inherited: Definitions,
    public deadline: number,
    readonly parent?: Task,
    readonly reserved = 0,
  ) {}

  get definitions(): Definitions {
    return this.changed ?? this.inherited;
  }

  define(name: string, value: Value): void {
    if (!this.changed) spend(this.inherited.size * 4);
    (this.changed ??= new Map(this.inherited)).set(name, value);
    machine.epoch = this.epoch = nextEpoch();
  }

  /** Starts a worker on its next call, with nothing left of the last one. */
  restart(parent: Task): void {
    this.changed = undefined;
    this.inherited = parent.definitions;
    machine.epoch = this.epoch = parent.epoch;
    parent.prints.push(this.prints = []);
  }
}
