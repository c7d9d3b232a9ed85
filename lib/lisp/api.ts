import type { Precompiled } from "./components/precompiled.ts";
import type { Json, JsonObject } from "../json/value.ts";
import type { CallFrame, LispError } from "./runtime/errors.ts";
import type { Value } from "./values/types.ts";

/** The limits of one evaluation. */
export interface Limits {
  timeoutMs: number;
  /** Live data, in accounted bytes. */
  heapBytes: number;
  /** Jumps in one activation of a `loop` or function. Unlimited when absent. */
  loopIterations?: number;
  /** Calls that `pmap` and `pcalls` may have running at once. Default 8. */
  parallelWorkers?: number;
  /** One outermost `pmap` or `pcalls`. Only the evaluation's deadline applies when absent. */
  parallelTimeoutMs?: number;
}

/** The names that earlier evaluations defined. */
export type Definitions = ReadonlyMap<string, Value>;

/** One use of `tool/name`. */
export interface ToolCall {
  name: string;
  /** The argument map as the program wrote it. `toolArguments` gives its JSON form. */
  args: Value;
  /** The component export or helper that holds the call, such as `llm/request`. */
  origin: string | undefined;
  /** Aborted when the evaluation ends with the call unanswered. Made on first use. */
  readonly signal: AbortSignal;
  /** When the evaluation, or the `pmap` around the call, times out, by `performance.now()`. */
  deadline: number;
}

/** Stands in for the event loop, where a run must be repeatable. */
export interface Pace {
  /** Calls `expire` at `deadline`, in milliseconds since 1970. Returns how to call it off. */
  timer(limit: "evaluation" | "parallel", deadline: number, expire: () => void): () => void;
  /** Calls `resume` on a later turn, before any tool's answer is delivered. */
  pause(resume: () => void): void;
}

/** What a source may name. */
export interface Scope {
  /** The granted tools. Naming another is an `unknown_tool` error before anything runs. */
  tools?: { has(name: string): boolean; keys(): Iterable<string> };
  definitions?: Definitions;
  /** The source's name in error locations. Default `program`. */
  sourceName?: string;
  /** Told of each qualified or unbound name that the source looks up among the exports. */
  onUse?(ref: string): void;
}

export interface EvaluateOptions extends Scope {
  limits: Limits;
  /** What `data/name` reads. */
  data?: Readonly<Record<string, Value>>;
  /** Makes a missing `data/name` an error rather than nil. */
  strictData?: boolean;
  /** Earlier results, oldest first: the last is `*1`. */
  history?: readonly Value[];
  /** The JSON size of the data and arguments. Past the heap limit, they are counted at once. */
  inputBytes?: number;
  signal?: AbortSignal;
  /** The time that programs see, in milliseconds since 1970. Default `Date.now`. */
  now?(): number;
  /** Makes the order in which its tasks run independent of the machine's speed. */
  pace?: Pace;
  /** Told now and then, while it is busy, of its live data, which is then counted more often. */
  onHeap?(bytes: number): void;
  /**
   * Answers a tool call. A `LispError` that it throws ends the evaluation with that error, located
   * at the call. Anything else that it throws rejects the evaluation's promise.
   */
  callTool?(call: ToolCall): Value | Promise<Value>;
}

/** How an evaluation ended. Only a success offers definitions to commit. */
export type Outcome =
  & { prints: string[] }
  & (
    | { status: "continued" | "returned"; value: Value; definitions: Definitions }
    | { status: "failed"; value: Value; calls: readonly CallFrame[] }
    | { status: "error"; error: LispError }
  );

/** The result of compiling a source without running it. */
export type Check =
  | { ok: true; /** Whether it is exactly one `return` or `fail` form. */ terminal: boolean }
  | { ok: false; error: LispError };

/** One component to compile. */
export interface ComponentSource {
  id: string;
  source: string;
  /** Its name in error locations. Default: its id. */
  sourceName?: string;
  /** The ids of the components that it may call. */
  dependencies?: readonly string[];
  /** What compiling this very source gave, beside these very dependencies. */
  precompiled?(): Precompiled;
}

export type Effect = "read" | "write" | "unknown";
export type Visibility = "prompt" | "discoverable";

/** A public function or constant of a component. */
export interface Export {
  /** `namespace/name`. */
  ref: string;
  namespace: string;
  name: string;
  componentId: string;
  kind: "function" | "constant";
  /** How to call it, such as `(math/double x)`. */
  call: string;
  doc: string | undefined;
  visibility: Visibility;
  /** The effect that it declares. */
  effect: Effect | undefined;
  /** Every effect declared by it or by a definition that it reaches. */
  reachedEffects: readonly Effect[];
  /** The tools that it reaches, directly or not: sorted names without `tool/`. */
  tools: readonly string[];
  /** The parameters of its first arity, `&` included. */
  params: readonly string[];
  /** Whether it can be called with this many arguments. */
  accepts(count: number): boolean;
  /** A function's `:signature` or a constant's `:type`, as written. */
  contract: string | undefined;
}

/** A namespace that has public exports. */
export interface Namespace {
  name: string;
  componentId: string;
  doc: string | undefined;
  visibility: Visibility;
}

export type BundleErrorCode =
  | "bundle_invalid"
  | "bundle_limit_exceeded"
  | "compile_failed"
  | "duplicate_definition"
  | "syntax_invalid"
  | "undefined_variable"
  | "unknown_namespace";

/** Why a bundle could not be compiled. `error` has the message and the location. */
export class BundleError extends Error {
  constructor(
    readonly code: BundleErrorCode,
    readonly componentId: string,
    readonly error: LispError,
  ) {
    super(error.message, { cause: error });
  }
}

/** Compiled components. One bundle serves any number of evaluations at once. */
export interface Bundle {
  /** Sorted by `ref`. */
  readonly exports: readonly Export[];
  readonly namespaces: readonly Namespace[];
  /** The tools that any export reaches, sorted. */
  readonly tools: readonly string[];
  find(ref: string): Export | undefined;
  check(source: string, scope?: Scope): Check;
  evaluate(source: string, options: EvaluateOptions): Promise<Outcome>;
  /** Calls the public export `ref`. */
  call(ref: string, args: readonly Value[], options: EvaluateOptions): Promise<Outcome>;
}

/** A value's JSON form, or why it has none. `path` leads to the offending part. */
export type Projection<T extends Json = Json> =
  | {
    ok: true;
    json: T;
    /** Whether `JSON.stringify` writes its canonical text. */
    isPlain: boolean;
  }
  | {
    ok: false;
    reason: "no_json_form" | "key_collision" | "too_large" | "too_deep";
    path: (string | number)[];
    message: string;
  };

export type ArgumentProjection = Projection<JsonObject>;
