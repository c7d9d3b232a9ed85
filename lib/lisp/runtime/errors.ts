import { typeName } from "../values/kinds.ts";
import { preview } from "../values/print.ts";
import type { Value } from "../values/types.ts";

export type ErrorKind =
  | "parse_error"
  | "invalid_form"
  | "invalid_arity"
  | "invalid_placeholder"
  | "unsupported_pattern"
  | "unsupported_method"
  | "duplicate_key"
  | "unbound_var"
  | "unknown_namespace"
  | "unknown_tool"
  | "type_error"
  | "arithmetic_error"
  | "arity_error"
  | "arity_mismatch"
  | "not_callable"
  | "destructure_error"
  | "runtime_error"
  | "java_type_error"
  | "java_domain_error"
  | "java_arity_error"
  | "invalid_java_string"
  | "invalid_tool_args"
  | "prelude_contract_error"
  | "pmap_error"
  | "pcalls_error"
  | "parallel_capacity_exceeded"
  | "loop_limit_exceeded"
  | "memory_exceeded"
  | "timeout"
  | "cancelled";

/** A place in a source. Lines and columns count from 1; bytes are UTF-8 offsets. */
export interface Location {
  source: string;
  line: number;
  column: number;
  startByte: number;
  endByte: number;
  /** The text of the line, cut to a readable length. */
  lineText: string;
}

/** A function that was running, and where it had got to. */
export interface CallFrame {
  name: string;
  location: Location;
}

/** A fault in a program, or a limit that it reached. */
export class LispError extends Error {
  location: Location | undefined;
  /** The innermost calls, innermost first. */
  readonly calls: CallFrame[] = [];

  /** @param details Facts for machines, such as which `limit` was reached. */
  constructor(
    readonly kind: ErrorKind,
    message: string,
    readonly details: Readonly<Record<string, string | number>> = {},
  ) {
    super(message);
  }
}

/** The error for a `fail` inside `pmap` or `pcalls`. It keeps the value, and the place of the `fail`. */
export class BranchFailure extends LispError {
  constructor(kind: ErrorKind, message: string, readonly value: Value, calls: CallFrame[]) {
    super(kind, message);
    this.location = calls[0]?.location;
    this.calls.push(...calls);
  }
}

/** A value as messages show it: `string "abc"`, or `nil`. */
export function mention(value: Value): string {
  return value === null ? "nil" : `${typeName(value)} ${preview(value, 60).text}`;
}

/** The `type_error` that reads "`who` expects `expected`, got …". */
export function wrongType(who: string, expected: string, got: Value): LispError {
  return new LispError("type_error", `${who} expects ${expected}, got ${mention(got)}`);
}

/** The error for a value or a recursion that is deeper than the stack. */
export function tooDeep(fault = "calls or values are nested too deeply"): LispError {
  return new LispError(
    "memory_exceeded",
    `${fault}; check that recursion ends, or use loop and recur`,
    { limit: "depth" },
  );
}

/** Turns the engine's own limits on stack and size into typed errors. Anything else is unchanged. */
export function asLispError(thrown: unknown): unknown {
  if (!(thrown instanceof RangeError)) return thrown;
  if (thrown.message.includes("call stack")) return tooDeep();
  if (!/length|size|too big/i.test(thrown.message)) return thrown;
  return new LispError("memory_exceeded", "a value grew too large", { limit: "heap" });
}
