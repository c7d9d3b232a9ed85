/** What a program exchanges with its host: data, history, tool calls and its outcome. */

import type { ToolCall } from "../api.ts";
import type { Operation } from "../compiler/ir.ts";
import { Keyword } from "../values/keyword.ts";
import { isMap, mapGet } from "../values/map.ts";
import type { Steps, Value } from "../values/types.ts";
import { requirePausable } from "./call.ts";
import { type CallFrame, LispError, mention } from "./errors.ts";
import type { Evaluation } from "./evaluation.ts";
import { machine, refuel, withoutLimits } from "./machine.ts";
import { Native } from "./native.ts";
import { makeMap } from "./operations.ts";

const MAX_NAMES_SHOWN = 30;

/** Thrown by `return` and `fail`. */
export class Exit {
  /** The innermost calls that a `fail` left, innermost first. */
  readonly calls: CallFrame[] = [];

  constructor(readonly status: "returned" | "failed", readonly value: Value) {}
}

/** `return` and `fail`. */
export const exit: Operation = {
  light: true,
  run(status: Exit["status"], value: Value) {
    throw new Exit(status, value);
  },
};

/** "available: data/a, data/b", for a message. */
export function listAvailable(prefix: string, names: Iterable<string>): string {
  const all = [...names].sort();
  if (all.length === 0) return "none is available";
  const shown = all.slice(0, MAX_NAMES_SHOWN).map((name) => prefix + name).join(", ");
  return `available: ${shown}${all.length > MAX_NAMES_SHOWN ? ", ..." : ""}`;
}

/** `data/name`. */
export const readData: Operation = {
  light: true,
  run(name: string) {
    const { data = {}, strictData } = machine.evaluation!.options;
    const value = mapGet(data, name);
    if (value !== undefined || !strictData) return value ?? null;
    throw new LispError(
      "runtime_error",
      name === "params"
        ? "data/params is set only by kernel/eval-with and kernel/eval-source-with"
        : `data/${name} is not granted; ${listAvailable("data/", Object.keys(data))}`,
    );
  },
};

/** `*1`, `*2` and `*3`. */
export const readHistory: Operation = {
  light: true,
  run: (age: number) => machine.evaluation!.options.history?.at(-age) ?? null,
};

function argumentMap(name: string, args: readonly Value[]): Value {
  if (args.length === 1 && isMap(args[0])) return args[0];
  if (args.length % 2 === 0 && args.every((arg, i) => i % 2 === 1 || arg instanceof Keyword)) {
    return makeMap.run(args);
  }
  throw new LispError(
    "invalid_tool_args",
    `tool/${name} takes named arguments, as in (tool/${name} {"key" value}); got ${
      mention(args[0])
    }`,
  );
}

class Call implements ToolCall {
  readonly deadline: number;

  constructor(
    readonly name: string,
    readonly args: Value,
    readonly origin: string | undefined,
    private readonly evaluation: Evaluation,
  ) {
    this.deadline = evaluation.task.deadline;
  }

  get signal(): AbortSignal {
    return this.evaluation.ended;
  }
}

function* callTool(name: string, args: readonly Value[], origin?: string): Steps {
  requirePausable(`tool/${name}`);
  const evaluation = machine.evaluation!;
  const { callTool: ask, tools } = evaluation.options;
  if (!ask || tools?.has(name) === false) {
    throw new LispError("unknown_tool", `tool/${name} is not granted here`, { name });
  }
  const call = new Call(name, argumentMap(name, args), origin, evaluation);
  // No effect may start after the deadline or a cancellation.
  refuel();
  machine.effects++;
  const answer = withoutLimits(() => ask(call));
  const value = answer instanceof Promise ? yield answer : answer;
  evaluation.heap.admit(value);
  refuel();
  if (machine.due) yield;
  return value;
}

/** `tool/name` as a function. */
export function toolFunction(name: string, origin: string | undefined): Native {
  return new Native(`tool/${name}`, {
    params: ["& args"],
    stepsAll: (args) => callTool(name, args, origin),
  });
}
