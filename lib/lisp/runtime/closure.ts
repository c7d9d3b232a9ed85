import { emit } from "../compiler/emit.ts";
import { type Routine, traits, UNBOUNDED } from "../compiler/ir.ts";
import { folderOf } from "../compiler/optimize/reductions.ts";
import { type Callee, Fn, type Result, type Value } from "../values/types.ts";
import { LispError } from "./errors.ts";
import { Exit } from "./host.ts";
import { ABANDON, chargeItems, machine } from "./machine.ts";

type Run = Callee["run"];

const codes = new WeakMap<Routine, Code>();

/** Calls in one evaluation before a routine is attempted. Fewer do not pay for emitting it again. */
const CALLS_BEFORE_ATTEMPTS = 24;

/** Calls of a generator before it is emitted with fast paths: attempts are not taking over. */
const CALLS_BEFORE_FAST_STEPS = 1000;

/** Stands in for a routine's plain code until that is worth emitting. */
function emitWhenNeeded(this: Closure, ...args: Value[]): Result {
  const { code } = this;
  if (code.run === emitWhenNeeded) {
    if (!code.isLeaf && !machine.attempting && !code.mayAttempt()) {
      return code.steps.apply(this, args);
    }
    code.run = emit(code.routine, code.isLeaf ? "leaf" : "attempt");
  }
  this.run = code.run;
  return this.run(...args);
}

/** A routine's JavaScript, which is emitted when first called. */
export class Code {
  run: Run = emitWhenNeeded;
  /** The number of arguments that `run` takes as they are, or -1 for a variadic routine. */
  readonly arity: number;
  /** How many parameters it has, one for the rest included. */
  readonly count: number;
  /** Set once an attempt has met an effect. */
  pauses = false;
  /** The call depth from which attempts are made. */
  attemptFrom = 0;
  /** The evaluation that `calls` and `attemptFrom` are about. */
  private evaluationId = 0;
  private calls = 0;
  private stepped = 0;
  private leaf: boolean | undefined;
  private generator: Run | undefined;
  private folding: Code | null | undefined;

  private constructor(readonly routine: Routine) {
    this.count = routine.ahead?.count ?? routine.params.length;
    this.leaf = routine.ahead?.isLeaf;
    this.arity = routine.variadic ? -1 : this.count;
  }

  /** The one `Code` of a routine. */
  static of(routine: Routine): Code {
    let code = codes.get(routine);
    if (!code) codes.set(routine, code = new Code(routine));
    return code;
  }

  get isLeaf(): boolean {
    return this.leaf ??= (traits(this.routine.body) & UNBOUNDED) === 0;
  }

  /** Its generator, for one call. */
  get steps(): Run {
    if (++this.stepped === CALLS_BEFORE_FAST_STEPS) {
      this.generator = emit(this.routine, "steps", true);
    }
    return this.generator ??= emit(this.routine, "steps");
  }

  /** The code that reduces a whole vector with this routine, if that changes its total. */
  get folder(): Code | null {
    if (this.folding !== undefined) return this.folding;
    const routine = folderOf(this.routine);
    return this.folding = routine ? Code.of(routine) : null;
  }

  /** Counts a call, and tells whether to attempt it. */
  mayAttempt(): boolean {
    if (this.pauses) return false;
    const { id, task } = machine.evaluation!;
    if (this.evaluationId !== id) {
      this.evaluationId = id;
      this.calls = this.attemptFrom = 0;
    }
    if (this.calls === CALLS_BEFORE_ATTEMPTS) return task.stack.length >= this.attemptFrom;
    this.calls++;
    return false;
  }
}

/**
 * Runs a call as plain code, which is several times faster than a generator. Up to its first
 * effect a call is pure, so one that must pause, runs long or fails can start again as a generator.
 * Each such restart doubles the depth at which attempts resume, which bounds the repeated work.
 * @param all The arguments, if there are more than two. An array costs as much as a short call.
 */
export function attempt(closure: Closure, a: Value, b: Value, all?: Value[]): Result {
  const { code } = closure;
  if (!machine.due && code.mayAttempt()) {
    const evaluation = machine.evaluation!;
    const { top, synchronous } = machine;
    machine.attempting = true;
    evaluation.attemptStart = 0;
    try {
      const result = all ? closure.run(...all) : closure.run(a, b);
      machine.attempting = false;
      return result;
    } catch (thrown) {
      machine.attempting = false;
      if (thrown instanceof Exit && thrown.status === "returned") throw thrown;
      code.pauses = thrown === ABANDON;
      code.attemptFrom = evaluation.task.stack.length * 2 + 1;
      machine.top = top;
      machine.synchronous = synchronous;
    }
  }
  return code.steps.apply(closure, all ?? [a, b]);
}

function arityError(closures: readonly Closure[], count: number): LispError {
  const counts = closures.map(({ arity, code }) =>
    arity < 0 ? `at least ${code.count - 1}` : arity
  );
  return new LispError(
    "arity_mismatch",
    `wrong number of arguments (${count}) for ${closures[0].name}, which takes ${
      counts.join(" or ")
    }`,
  );
}

/** A function of one arity that a program made. */
export class Closure extends Fn implements Callee {
  declare readonly code: Code;
  declare readonly captured: readonly Value[];
  declare readonly arity: number;
  declare run: Run;

  constructor(code: Code, captured: readonly Value[]) {
    super();
    chargeItems(captured.length + 4);
    this.code = code;
    this.captured = captured;
    this.arity = code.arity;
    this.run = code.run;
  }

  get name(): string {
    return this.code.routine.name;
  }

  accepts(count: number): boolean {
    return this.arity < 0 ? count >= this.code.count - 1 : count === this.arity;
  }

  at(count: number): Callee {
    return count === this.arity ? this : this.gathering(count);
  }

  override folder(): Callee | undefined {
    const { folder } = this.code;
    return folder ? new Closure(folder, this.captured) : undefined;
  }

  /** Kept out of `at`, where the arrow function would make every call allocate. */
  private gathering(count: number): Callee {
    if (!this.accepts(count)) throw arityError([this], count);
    return { run: (...args) => this.apply(args) };
  }

  apply(args: readonly Value[]): Result {
    if (!this.accepts(args.length)) throw arityError([this], args.length);
    if (this.arity >= 0) return this.run(...args);
    const fixed = this.code.count - 1;
    chargeItems(args.length);
    return this.run(...args.slice(0, fixed), args.length > fixed ? args.slice(fixed) : null);
  }
}

/** A function of several arities. */
export class Overloads extends Fn {
  constructor(readonly captured: readonly Closure[]) {
    super();
  }

  get name(): string {
    return this.captured[0].name;
  }

  at(count: number): Callee {
    return this.choose(count).at(count);
  }

  apply(args: readonly Value[]): Result {
    return this.choose(args.length).apply(args);
  }

  private choose(count: number): Closure {
    const chosen = this.captured.find(({ arity }) => arity === count) ??
      this.captured.find((closure) => closure.accepts(count));
    if (!chosen) throw arityError(this.captured, count);
    return chosen;
  }
}
