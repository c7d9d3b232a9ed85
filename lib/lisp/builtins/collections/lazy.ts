import {
  impure,
  LispError,
  pending,
  type Result,
  type Steps,
  tick,
  type Value,
} from "../../core.ts";
import { machine } from "../../runtime/machine.ts";
import type { Stream } from "./source.ts";
import type { Pass, Stage } from "./stage.ts";

/** How many of the latest items are kept in any case, for a reader that looks back a little. */
const RECENT = 4;

/**
 * The output of a stage on endless input. Items are forgotten as the reader moves on, until a step
 * has an effect: from then on all are kept, so that no tool call is ever repeated.
 */
export class Lazy {
  private readonly out: Value[] = [];
  private readonly state: Value[] = [];
  /** What the heap count should see. */
  readonly kept: Value[] = [this.out, this.state];
  /** Absent during a step, so that a step which a limit cut short leads to a fresh start. */
  private pass: Pass | undefined;
  private read = 0;
  private forgotten = 0;
  private ended = false;
  /** Works forgotten items out again, and keeps them. */
  private replay: Lazy | undefined;

  constructor(
    private readonly source: Stream,
    private readonly stage: Stage,
    private forgets = true,
  ) {}

  at(index: number): Result {
    if (!this.has(index)) {
      impure();
      return this.reach(index);
    }
    if (index >= this.forgotten) return this.out[index - this.forgotten];
    if (!this.replay) {
      this.replay = new Lazy(this.source, this.stage, false);
      this.kept.push(this.replay.kept);
    }
    return this.replay.at(index);
  }

  private has(index: number): boolean {
    return this.pass !== undefined && index < this.forgotten + this.out.length;
  }

  private *reach(index: number): Steps {
    while (!this.has(index)) {
      const { pass, read } = this;
      if (!pass) {
        this.start();
        continue;
      }
      this.prepare();
      let item = this.source.at(read);
      if (pending(item)) item = yield* item;
      const { effects } = machine;
      let answer = pass.ask ? pass.ask(item, read) : item;
      if (pending(answer)) answer = yield* answer;
      if (machine.effects !== effects) this.forgets = false;
      // A parallel branch may have taken this step meanwhile.
      if (this.pass === pass && this.read === read) {
        this.pass = undefined;
        this.ended = pass.use(answer, item, this.read++) === true;
        this.pass = pass;
      }
      if (tick()) yield;
    }
    const found = this.at(index);
    return pending(found) ? yield* found : found;
  }

  private start(): void {
    this.out.length = this.state.length = 0;
    this.read = this.forgotten = 0;
    this.ended = false;
    this.pass = this.stage(this.out, this.state);
  }

  /** Before another step: forgets older items, or throws if the stage has ended. */
  private prepare(): void {
    const { out } = this;
    if (this.ended) {
      throw new LispError(
        "runtime_error",
        `reduced ended an endless sequence after ${this.forgotten + out.length} items; ` +
          "bound its input with take or take-while instead",
      );
    }
    if (this.forgets && out.length > RECENT * 2) {
      this.forgotten += out.splice(0, out.length - RECENT).length;
    }
  }
}
