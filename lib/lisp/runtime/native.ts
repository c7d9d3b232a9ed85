import { type Callee, Fn, type Result, type Steps, type Value } from "../values/types.ts";
import { pending } from "./call.ts";
import { LispError } from "./errors.ts";
import { machine, spend } from "./machine.ts";

/**
 * How a function written in TypeScript runs. `run` and `runAll` give a value. `steps` and
 * `stepsAll` may call other functions: they are generators, or give any {@linkcode Result}.
 * A call that matches a parameter list without `&` goes to the positional form, if there is one;
 * any other goes to the `All` form, which takes its arguments as an array.
 */
interface Implementation {
  /** One entry for each arity, such as `["coll", "n coll", "f coll & colls"]`. */
  readonly params: readonly string[];
  run?(...args: Value[]): Value;
  runAll?(args: readonly Value[]): Value;
  steps?(...args: Value[]): Result;
  stepsAll?(args: readonly Value[]): Result;
  /** Makes the name a constant, such as `Math/PI`. Its `params` are empty. */
  constant?(): Value;
  /** A symbol written as its first argument is passed as a name, as in `(doc map)`. */
  readonly quotesName?: boolean;
  /** Its `runAll` cannot fail and gives a value without state, so constant calls are made once. */
  readonly folds?: boolean;
}

/** The one declaration of a builtin. Its methods are called without `this`. */
export interface Builtin extends Implementation {
  /** `map`, `clojure.string/join`, `json/parse-string`, `.length`, `Math/abs` or `Date.`. */
  readonly name: string;
  /** Other names, such as `join` for `clojure.string/join`. */
  readonly aliases?: readonly string[];
  readonly doc: string;
}

/** How to call a function, once for each arity: `(nth coll i)`. */
export function callForms(name: string, { params }: Implementation): string[] {
  return params.map((list) => `(${`${name} ${list}`.trim()})`);
}

interface Arity {
  count: number;
  variadic: boolean;
}

const parsed = new Map<string, Arity>();

function arityOf(params: string): Arity {
  let arity = parsed.get(params);
  if (!arity) {
    const words = params.split(" ").filter(Boolean);
    const rest = words.indexOf("&");
    parsed.set(params, arity = { count: rest < 0 ? words.length : rest, variadic: rest >= 0 });
  }
  return arity;
}

function* releasing(steps: Steps, top: number): Steps {
  const value = yield* steps;
  machine.top = top;
  return value;
}

/** Lets go of what a builtin held once its call ends. */
function release(result: Result, top: number): Result {
  if (pending(result)) return releasing(result, top);
  machine.top = top;
  return result;
}

/** Calls with fewer arguments than this are prepared only once. */
const MAX_PREPARED = 32;

class ArrayCall implements Callee {
  constructor(private readonly target: (args: readonly Value[]) => Result) {}

  run(...args: Value[]): Result {
    return this.apply(args);
  }

  apply(args: readonly Value[]): Result {
    spend(args.length);
    const top = enter();
    return release(this.target(args), top);
  }
}

class DirectCall implements Callee {
  constructor(protected readonly target: Callee["run"]) {}

  run(...args: Value[]): Result {
    const top = enter();
    return release(this.target(...args), top);
  }
}

class UnaryCall extends DirectCall {
  override run(x: Value): Result {
    const top = enter();
    return release(this.target(x), top);
  }
}

class BinaryCall extends DirectCall {
  override run(x: Value, y: Value): Result {
    const top = enter();
    return release(this.target(x, y), top);
  }
}

function enter(): number {
  spend(1);
  return machine.top;
}

/** A builtin, or a function that one makes, as a value. */
export class Native extends Fn {
  private readonly callees: (Callee | undefined)[] = [];

  /** @param captured The values that the implementation closes over. */
  constructor(
    readonly name: string,
    readonly implementation: Implementation,
    readonly captured: readonly Value[] = [],
  ) {
    super();
  }

  /** The method that takes `count` arguments, or `undefined` when that is the wrong number. */
  method(count: number): "run" | "runAll" | "steps" | "stepsAll" | undefined {
    const { params, run, steps, runAll } = this.implementation;
    let fits = false;
    for (const list of params) {
      const arity = arityOf(list);
      if (arity.count === count && !arity.variadic && (run || steps)) return run ? "run" : "steps";
      fits ||= arity.variadic ? count >= arity.count : count === arity.count;
    }
    return fits ? runAll ? "runAll" : "stepsAll" : undefined;
  }

  /** The error for a call with the wrong number of arguments. */
  arityError(count: number): LispError {
    const forms = callForms(this.name, this.implementation);
    return new LispError(
      /^\.|^[A-Z]/.test(this.name) ? "java_arity_error" : "arity_error",
      `wrong number of arguments (${count}) for ${this.name}; write ${forms.join(" or ")}`,
    );
  }

  at(count: number): Callee {
    return this.callees[count] ??= this.prepare(count);
  }

  apply(args: readonly Value[]): Result {
    const callee = args.length < MAX_PREPARED ? this.at(args.length) : this.prepare(args.length);
    return callee instanceof ArrayCall ? callee.apply(args) : callee.run(...args);
  }

  private prepare(count: number): Callee {
    const method = this.method(count);
    if (!method) throw this.arityError(count);
    if (method === "runAll" || method === "stepsAll") {
      return new ArrayCall(this.implementation[method]!);
    }
    const target = this.implementation[method]!;
    return count === 1
      ? new UnaryCall(target)
      : count === 2
      ? new BinaryCall(target)
      : new DirectCall(target);
  }
}
