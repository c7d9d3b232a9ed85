import { isExact } from "../builtins/scalars/numbers.ts";
import type { Routine } from "../compiler/ir.ts";
import type { Span } from "../syntax/form.ts";
import { Dict } from "../values/dict.ts";
import { items } from "../values/seq.ts";
import { Endless } from "../values/types.ts";
import { callable, callWith, Pending } from "./call.ts";
import { attempt, Closure, Overloads } from "./closure.ts";
import { asLispError, LispError, tooDeep } from "./errors.ts";
import { Exit } from "./host.ts";
import { ABANDON, charge, machine, refuel, spend } from "./machine.ts";

const MAX_CALLS_SHOWN = 12;
const MAX_FRAME_VARIABLES = 2_000_000;

/** Adds the routine that an error is leaving to its chain of calls. */
function trace(thrown: unknown, routine: Routine, at: Span): unknown {
  if (machine.attempting) return thrown;
  const error = asLispError(thrown);
  const isFault = error instanceof LispError || error instanceof Exit && error.status === "failed";
  if (isFault && error.calls.length < MAX_CALLS_SHOWN) {
    const location = routine.source.locate(at);
    if (error instanceof LispError) error.location ??= location;
    error.calls.push({ name: routine.name, location });
  }
  return error;
}

function loopLimitError(): LispError {
  const message = `a loop passed the limit of ${machine.loopLimit} iterations`;
  return new LispError("loop_limit_exceeded", message, { limit: machine.loopLimit });
}

/** Refuses a recursion whose frames, of `size` variables each, would take too much memory. */
function checkDepth(size: number): void {
  if (machine.evaluation!.task.stack.length * size > MAX_FRAME_VARIABLES) throw tooDeep();
}

let given: { names: string; values: unknown[] } | undefined;

/** The names that emitted code uses, joined by commas, and their values. */
export function support(): NonNullable<typeof given> {
  if (given) return given;
  const all = {
    m: machine,
    floor: Math.floor,
    isExact,
    ABANDON,
    Pending,
    Closure,
    Dict,
    Endless,
    Overloads,
    attempt,
    callable,
    callWith,
    charge,
    checkDepth,
    items,
    loopLimitError,
    refuel,
    spend,
    trace,
  };
  return given = { names: Object.keys(all).join(), values: Object.values(all) };
}
