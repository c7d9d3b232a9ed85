import {
  BranchFailure,
  type Builtin,
  callable,
  chargeItems,
  hold,
  items,
  LispError,
  pending,
  preview,
  requirePausable,
  type Result,
  type Steps,
  tick,
  type Value,
} from "../core.ts";
import { Exit } from "../runtime/host.ts";
import { machine } from "../runtime/machine.ts";
import { Task } from "../runtime/task.ts";
import { findBuiltin } from "./mod.ts";

const DEFAULT_WORKERS = 8;

type Name = "pmap" | "pcalls";

function misplacedExit(name: Name, { status, value, calls }: Exit): LispError {
  const message = `${status === "failed" ? "fail" : "return"} cannot be used inside ${name}; ` +
    `give a value and act on it afterwards (it was given ${preview(value).text})`;
  return status === "failed"
    ? new BranchFailure(`${name}_error`, message, value, calls)
    : new LispError(`${name}_error`, message);
}

/** Makes `count` calls on as many workers as there are free slots, and gives their values in order. */
function* inParallel(name: Name, count: number, call: (index: number) => Result): Steps {
  if (count === 0) return [];
  requirePausable(name);
  const evaluation = machine.evaluation!;
  const { task: parent, options: { limits } } = evaluation;
  const slots = limits.parallelWorkers ?? DEFAULT_WORKERS;
  if (parent.reserved >= slots) {
    throw new LispError(
      "parallel_capacity_exceeded",
      `the calls around this ${name} use all ${slots} parallel slots; use map for the inner one`,
    );
  }
  chargeItems(count);
  const results = hold(new Array<Value>(count).fill(null));
  let next = 0;
  function* work(task: Task): Steps {
    try {
      while (next < count) {
        const index = next++;
        task.restart(parent);
        const result = call(index);
        results[index] = pending(result) ? yield result : result;
        if (tick()) yield;
      }
      return null;
    } catch (thrown) {
      throw thrown instanceof Exit ? misplacedExit(name, thrown) : thrown;
    }
  }
  // A worker whose siblings took the free slots still has its own, which it lends while it waits.
  const width = Math.max(1, Math.min(count, slots - (evaluation.tasks.length - 1)));
  const timeout = limits.parallelTimeoutMs ?? Infinity;
  const deadline = Math.min(parent.deadline, performance.now() + timeout);
  for (; parent.waitingFor < width; parent.waitingFor++) {
    const task = new Task(parent.definitions, deadline, parent, parent.reserved + width);
    evaluation.start(task, work(task));
  }
  yield;
  return results;
}

/** The builtins that overlap tool calls. */
export const parallelBuiltins: Builtin[] = [
  {
    name: "pmap",
    params: ["f coll & colls"],
    doc: "Like map, but the calls overlap while they wait for tools. Results keep their order.",
    *stepsAll([f, ...colls]) {
      const callee = callable(f, colls.length);
      const zipped = findBuiltin("map")!.apply([findBuiltin("vector")!, ...colls]);
      const rows = hold(items(pending(zipped) ? yield* zipped : zipped, "pmap"));
      return yield* inParallel("pmap", rows.length, (i) => callee.run(...items(rows[i], "pmap")));
    },
  },
  {
    name: "pcalls",
    params: ["& fs"],
    doc: "Calls functions of no arguments side by side, and gives their values in order.",
    stepsAll(fs) {
      const callees = fs.map((f) => callable(f, 0));
      return inParallel("pcalls", fs.length, (i) => callees[i].run());
    },
  },
];
