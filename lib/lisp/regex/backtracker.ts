import type { Instruction, Program } from "./program.ts";
import { type Match, nextIndex, RegexError, splitsPair } from "./tree.ts";

/** Told of the steps taken, in batches. Throws to end the search. */
export type Meter = (steps: number) => void;

const METER_BATCH = 20_000;
const MAX_STACK_WORDS = 12_000_000;
/** In place of an instruction on the stack: the entry puts back a register's old value. */
const RESTORE = -1;
/** Every search starts on this one: typed arrays are slow to make, and searches never overlap. */
const SMALL_STACK = new Int32Array(768);

/** Matches as Java does, counting its steps and keeping its choices on a bounded stack. */
export class Backtracker {
  private readonly registers: number[];
  /** Entries of three words: an instruction, a position, and a word of that instruction's own. */
  private stack = SMALL_STACK;
  private top = 0;
  private steps = 0;

  constructor(
    private readonly program: Program,
    private readonly text: string,
    private readonly meter: Meter,
  ) {
    this.registers = new Array(program.registerCount);
    this.clear();
  }

  /** The first match that starts from `from` to `to`, at a character of the table `starts`. */
  find(from: number, to: number, starts: Uint8Array): Match | null {
    const { text, registers } = this;
    for (let index = from; index <= to; index = nextIndex(text, index)) {
      for (let code; index < to && (code = text.charCodeAt(index)) < 128 && !starts[code];) index++;
      if (index < text.length && !starts[Math.min(text.charCodeAt(index), 128)]) continue;
      const end = this.run(0, index, -1);
      if (end < 0) continue;
      const match = new Array(this.program.groupCount + 1) as Match;
      match[0] = text.slice(index, end);
      match.index = index;
      for (let group = 1, r = 3; group < match.length; group++, r += 3) {
        match[group] = registers[r] < 0 ? undefined : text.slice(registers[r], registers[r + 1]);
      }
      this.clear();
      this.top = 0;
      this.report();
      return match;
    }
    this.report();
    return null;
  }

  /** Quicker than `fill` on so short an array. */
  private clear(): void {
    for (let r = 0; r < this.registers.length; r++) this.registers[r] = -1;
  }

  private report(): void {
    this.meter(this.steps + this.registers.length);
    this.steps = 0;
  }

  private push(pc: number, position: number, word: number): void {
    if (this.top === this.stack.length) {
      if (this.top >= MAX_STACK_WORDS) {
        throw new RegexError(
          "limit",
          "a group repeats too often; repeat a character class instead",
        );
      }
      const grown = new Int32Array(this.top * 4);
      grown.set(this.stack);
      this.stack = grown;
    }
    this.stack[this.top++] = pc;
    this.stack[this.top++] = position;
    this.stack[this.top++] = word;
  }

  private write(register: number, value: number): void {
    this.push(RESTORE, register, this.registers[register]);
    this.registers[register] = value;
  }

  /** The position after the member of `step`'s set that is at `at`, or -1. */
  private advance(step: Instruction, at: number): number {
    if (at >= this.text.length) return -1;
    const code = this.text.charCodeAt(at);
    if (code < 128) return step.table![code] ? at + 1 : -1;
    return step.table![128] && this.holds(step, at) ? step.test!.lastIndex : -1;
  }

  private holds(step: Instruction, at: number): boolean {
    this.steps += 4;
    step.test!.lastIndex = at;
    return step.test!.test(this.text);
  }

  /** Whether what follows the run `step` is sure to fail at `at`. */
  private isDeadEnd({ follow }: Instruction, at: number): boolean {
    if (follow === undefined) return false;
    this.steps++;
    return at >= this.text.length || follow[Math.min(this.text.charCodeAt(at), 128)] === 0;
  }

  /** Passes the ASCII members of `step`'s set, up to `end`, in a loop with nothing else to do. */
  private skipAscii({ table }: Instruction, at: number, end: number): number {
    const { text } = this;
    if (end > text.length) end = text.length;
    for (let code; at < end && (code = text.charCodeAt(at)) < 128 && table![code] === 1;) at++;
    return at;
  }

  /** Passes ASCII members of a lazy run, up to `end`, while what follows each is sure to fail. */
  private skipDeadEnds({ table, follow }: Instruction, start: number, end: number): number {
    const { text } = this;
    if (end >= text.length) end = text.length - 1;
    if (follow === undefined || start >= end) return start;
    let at = start;
    for (let code = text.charCodeAt(at); at < end && code < 128 && table![code] === 1; at++) {
      code = text.charCodeAt(at + 1);
      if (code >= 128 || follow[code] !== 0) break;
    }
    this.steps += at - start;
    return at;
  }

  /** Consumes a run of one set, leaving one stack entry for all its other lengths. */
  private consumeRun(step: Instruction, pc: number, at: number): number {
    let count = 0;
    for (; count < step.min && at >= 0; count++) at = this.advance(step, at);
    const shortest = at;
    if (at >= 0 && step.lazy) this.push(pc, at, count);
    else if (at >= 0) {
      at = this.skipAscii(step, at, at + step.max - count);
      count += at - shortest;
      for (let next; count < step.max && (next = this.advance(step, at)) >= 0; count++) at = next;
      if (at > shortest) this.push(pc, at, shortest);
    }
    this.steps += count;
    return at;
  }

  /** Where the run of a stack entry ends when it is tried at its next length, or -1. */
  private resumeRun(step: Instruction, pc: number, at: number, word: number): number {
    if (step.lazy) {
      const start = at;
      at = this.skipDeadEnds(step, at, at + step.max - word);
      word += at - start;
      do at = word++ < step.max ? this.advance(step, at) : -1; while (
        at >= 0 && this.isDeadEnd(step, at)
      );
      if (at >= 0) this.push(pc, at, word);
      return at;
    }
    do at -= splitsPair(this.text, at - 1) ? 2 : 1; while (at > word && this.isDeadEnd(step, at));
    if (at > word) this.push(pc, at, word);
    return at;
  }

  private backref({ register, min, ignoreCase }: Instruction, at: number): number {
    if (this.registers[register] < 0) return min === 0 ? at : -1;
    const wanted = this.text.slice(this.registers[register], this.registers[register + 1]);
    const found = this.text.slice(at, at + wanted.length);
    this.steps += found.length;
    if (found.length < wanted.length) return -1;
    const same = ignoreCase ? found.toLowerCase() === wanted.toLowerCase() : found === wanted;
    return same ? at + found.length : -1;
  }

  /** Runs a subprogram, then drops the choices it left but keeps the means to undo its groups. */
  private runOnce(pc: number, at: number, end: number): number {
    let kept = this.top;
    const result = this.run(pc, at, end);
    for (let entry = kept; entry < this.top; entry += 3) {
      if (this.stack[entry] !== RESTORE) continue;
      this.stack.copyWithin(kept, entry, entry + 3);
      kept += 3;
    }
    this.top = kept;
    return result;
  }

  private lookBehind(step: Instruction, pc: number, at: number): boolean {
    for (let from = at - step.min; from >= Math.max(0, at - 2 * step.max); from--) {
      if (!splitsPair(this.text, from) && this.runOnce(pc + 1, from, at) >= 0) return true;
    }
    return false;
  }

  /** Where the code from `pc` stops matching at `at`, or -1. Unless `end` is -1, only there. */
  private run(pc: number, at: number, end: number): number {
    const { program: { code }, registers } = this;
    const base = this.top;
    for (;;) {
      if (++this.steps > METER_BATCH) this.report();
      const step = code[pc++];
      const r = step.register;
      switch (step.op) {
        case "set":
          at = this.advance(step, at);
          break;
        case "run":
          at = this.consumeRun(step, pc - 1, at);
          break;
        case "split":
          this.push(step.target, at, -1);
          break;
        case "jump":
          pc = step.target;
          break;
        case "open":
          this.write(r + 2, at);
          break;
        case "close":
          this.write(r, registers[r + 2]);
          this.write(r + 1, at);
          break;
        case "assert":
          if (!this.holds(step, at)) at = -1;
          break;
        case "reset":
          this.write(r, 0);
          break;
        case "loop":
          if (registers[r] >= step.max || registers[r] > 0 && registers[r + 1] === at) {
            pc = step.target;
          } else if (registers[r] >= step.min) {
            this.push(step.lazy ? pc : step.target, at, -1);
            if (step.lazy) pc = step.target;
          }
          break;
        case "round":
          this.write(r, registers[r] + 1);
          this.write(r + 1, at);
          break;
        case "backref":
          at = this.backref(step, at);
          break;
        case "atomic":
          at = this.runOnce(pc, at, -1);
          pc = step.target;
          break;
        case "ahead":
          if (this.runOnce(pc, at, -1) >= 0 === step.negated) at = -1;
          pc = step.target;
          break;
        case "behind":
          if (this.lookBehind(step, pc - 1, at) === step.negated) at = -1;
          pc = step.target;
          break;
        case "accept":
          if (end < 0 || at === end) return at;
          at = -1;
      }
      while (at < 0) {
        if (this.top === base) return -1;
        const word = this.stack[--this.top];
        const position = this.stack[--this.top];
        pc = this.stack[--this.top];
        if (pc === RESTORE) registers[position] = word;
        else if (word < 0) at = position;
        else at = this.resumeRun(code[pc], pc++, position, word);
      }
    }
  }
}
