import type { EvaluateOptions, Outcome, Pace } from "../api.ts";
import type { Cell } from "../compiler/ir.ts";
import type { Library } from "../components/library.ts";
import type { Result, Steps, Value } from "../values/types.ts";
import { pending } from "./call.ts";
import { atDeadline } from "./deadline.ts";
import { asLispError, LispError, tooDeep } from "./errors.ts";
import { Heap } from "./heap.ts";
import { Exit } from "./host.ts";
import { charge, FUEL, machine, nothingHeld, spend, TOO_LONG } from "./machine.ts";
import { type Prints, Task } from "./task.ts";

/** How long an evaluation runs before it lets the event loop turn. */
const SLICE_MS = 4;
/** A thread's first turn loads Deno's Node layer, which a short run should not pay for. */
const FIRST_SLICE_MS = 250;
/** A paced evaluation pauses only so that it can be cancelled. */
const PACED_SLICE_MS = 1000;
/** How long past a deadline a paced evaluation may go on, so that a timer is what ends it. */
const PACED_GRACE_MS = 100;
/** How long an attempt may run, since it cannot pause. */
const ATTEMPT_MS = 10;
/** Or this long if no pause is due, until one has been dropped for its length. */
const PATIENT_MS = 80;
/** How deep calls may nest. */
const MAX_CALL_DEPTH = 20_000;
/** More held values than this are not worth copying. */
const MAX_RENEWED = 512;
/** A reason of our own spares the cost of making a `DOMException`. */
const ENDED = "the evaluation ended";
const NO_DEFINITIONS = new Map<string, Value>();

let evaluations = 0;
let sliceMs = FIRST_SLICE_MS;

// A timer would idle for a millisecond at each turn, and a message port starves timers and sockets.
declare function setImmediate(callback: () => void): unknown;

/** For a thread that many runs share: not even its first evaluation may hold up the others. */
export function shareThread(): void {
  sliceMs = SLICE_MS;
}

function linesOf(prints: Prints): string[] {
  return prints.flatMap((entry) => typeof entry === "string" ? entry : linesOf(entry));
}

function* begin(main: () => Result): Steps {
  // It may be cancelled, out of time or over its heap already.
  spend(FUEL + 1);
  charge(0);
  const result = main();
  return pending(result) ? yield result : result;
}

/** Runs one program's tasks in turn, within its limits. */
export class Evaluation {
  readonly id = evaluations = (evaluations + 1) & 0x3fffffff;
  readonly heap: Heap;
  /** The task that is running. */
  task: Task;
  /** Every unfinished task, the main one first. */
  readonly tasks: Task[];
  /** The component constants that it has its own copies of. */
  constants: Map<Cell, Value> | undefined;
  /** Characters printed so far. */
  printed = 0;
  /** When the clock was first read for the current attempt, or 0 before that. */
  attemptStart = 0;
  private attemptMs = PATIENT_MS;
  private readonly ready: Task[] = [];
  /** Time spent running: in all, and at the last turn of the event loop. */
  private busy = 0;
  private busyAtTurn = 0;
  private resumedAt = performance.now();
  private credit = 0;
  private paused = false;
  private outcome: { value: Outcome } | { thrown: unknown } | undefined;
  private onEnd: (() => void) | undefined;
  private cancelTimer: (() => void) | undefined;
  private timerAt = Infinity;
  private controller: AbortController | undefined;

  /** @param given Values that it holds from the start. */
  constructor(
    readonly library: Library,
    readonly options: EvaluateOptions,
    private readonly given: readonly Value[] = [],
  ) {
    const { limits, definitions = NO_DEFINITIONS, inputBytes = 0 } = options;
    this.task = new Task(definitions, this.resumedAt + limits.timeoutMs);
    this.tasks = [this.task];
    this.heap = new Heap(limits.heapBytes, () => this.roots(), inputBytes, !!options.onHeap);
  }

  /** Aborted when the evaluation ends. */
  get ended(): AbortSignal {
    this.controller ??= new AbortController();
    if (this.outcome) this.controller.abort(ENDED);
    return this.controller.signal;
  }

  /** Runs `main` to its end. */
  async run(main: () => Result): Promise<Outcome> {
    this.start(this.task, begin(main));
    this.resume();
    if (!this.outcome) {
      const { signal } = this.options;
      // The signal may be aborted from inside a tool call, while an evaluation is running.
      const cancel = () => queueMicrotask(() => this.interrupt());
      if (signal?.aborted) cancel();
      signal?.addEventListener("abort", cancel);
      await new Promise<void>((resolve) => this.onEnd = resolve);
      signal?.removeEventListener("abort", cancel);
    }
    return this.result();
  }

  /** Runs a `main` that calls no tool, without letting the event loop turn. */
  runNow(main: () => Result): Outcome {
    this.busyAtTurn = Infinity;
    this.start(this.task, begin(main));
    this.resume();
    return this.result();
  }

  /** Queues a task to run `steps`. */
  start(task: Task, steps: Steps): void {
    task.stack.push(steps);
    this.ready.push(task);
    if (task.parent) this.tasks.push(task);
  }

  now(): number {
    return this.options.now ? this.options.now() : Date.now();
  }

  /** Throws if the evaluation must end, and notes whether it should pause. */
  checkClock(): void {
    const now = performance.now();
    const error = this.reasonToStop(this.task, this.options.pace ? now - PACED_GRACE_MS : now);
    if (error) throw error;
    const busy = this.busy + now - this.resumedAt;
    if (!machine.attempting) machine.due = this.isDue(busy);
    else if (now - (this.attemptStart ||= now) > (this.isDue(busy) ? ATTEMPT_MS : this.attemptMs)) {
      this.attemptMs = ATTEMPT_MS;
      throw TOO_LONG;
    }
    // V8 must note each store into an array that has grown old, and a copy is young.
    if (machine.held.length <= MAX_RENEWED) machine.held = this.task.held = machine.held.slice();
    this.heap.countIfDue(busy);
    this.options.onHeap?.(this.heap.live);
  }

  private isDue(busy: number): boolean {
    return busy - this.busyAtTurn > (this.options.pace ? PACED_SLICE_MS : sliceMs);
  }

  private reasonToStop(task: Task, now: number): LispError | undefined {
    const { signal, limits } = this.options;
    if (signal?.aborted) return new LispError("cancelled", "the evaluation was cancelled");
    if (now < task.deadline) return undefined;
    const parallel = task.deadline < this.tasks[0].deadline;
    const ms = Math.round(parallel ? limits.parallelTimeoutMs! : limits.timeoutMs);
    return new LispError(
      "timeout",
      `${parallel ? "pmap or pcalls" : "the evaluation"} passed its time limit of ${ms} ms`,
      { limit: parallel ? "parallel" : "evaluation", ms },
    );
  }

  private roots(): Value[] {
    const { data = null, history = null } = this.options;
    const roots: Value[] = [this.given, data, history, ...this.constants?.values() ?? []];
    for (const task of this.tasks) {
      const top = task === this.task ? machine.top : task.top;
      task.held.fill(null, top);
      roots.push(task.held.slice(0, top), [...task.definitions.values()]);
    }
    return roots;
  }

  private result(): Outcome {
    if ("value" in this.outcome!) return this.outcome.value;
    throw this.outcome!.thrown;
  }

  /** Runs the tasks that are ready, until all wait or the slice is used up. */
  private resume(): void {
    if (this.outcome || this.paused) return;
    this.resumedAt = performance.now();
    machine.evaluation = this;
    machine.room = this.heap.room;
    machine.credit = this.credit;
    machine.loopLimit = this.options.limits.loopIterations ?? Infinity;
    machine.fuel = FUEL;
    if (this.options.pace) this.busyAtTurn = this.busy;
    machine.due = this.isDue(this.busy);
    while (!this.outcome && this.ready.length > 0 && !machine.due) this.step(this.ready.shift()!);
    this.heap.room = machine.room;
    this.credit = machine.credit;
    machine.evaluation = undefined;
    machine.due = machine.synchronous = false;
    machine.held = nothingHeld();
    machine.top = 0;
    if (this.outcome) return this.finish();
    this.busy += performance.now() - this.resumedAt;
    if (this.ready.length === 0) return this.setTimer();
    this.paused = true;
    sliceMs = SLICE_MS;
    (this.options.pace?.pause ?? setImmediate)(() => {
      this.paused = false;
      this.busyAtTurn = this.busy;
      this.interrupt();
    });
  }

  private switchTo(task: Task): void {
    this.task = task;
    machine.held = task.held;
    machine.top = task.top;
    machine.epoch = task.epoch;
  }

  /** Runs a task until it pauses, waits or ends. */
  private step(task: Task): void {
    this.switchTo(task);
    if (task.failure) return this.unwind(task, task.failure.error);
    const { stack } = task;
    let { sent } = task;
    task.sent = null;
    try {
      for (;;) {
        const { done, value } = stack[stack.length - 1].next(sent);
        if (done) {
          stack.pop();
          if (stack.length === 0) return this.complete(task, value);
          sent = value;
        } else if (value === undefined || value instanceof Promise) {
          task.top = machine.top;
          if (value) {
            value.then((v) => this.wake(task, v), (error) => this.wake(task, null, { error }));
          } else if (task.waitingFor === 0) {
            this.ready[this.options.pace ? "unshift" : "push"](task);
          }
          return;
        } else if (stack.push(value) > MAX_CALL_DEPTH) {
          throw tooDeep(`calls are nested too deeply, over ${MAX_CALL_DEPTH}`);
        }
      }
    } catch (error) {
      this.unwind(task, error);
    }
  }

  private wake(task: Task, sent: Value, failure?: Task["failure"]): void {
    task.sent = sent;
    task.failure ??= failure;
    this.ready.push(task);
    this.resume();
  }

  private complete(task: Task, value: Value): void {
    if (!task.parent) return this.end(value);
    this.tasks.splice(this.tasks.indexOf(task), 1);
    if (--task.parent.waitingFor === 0) this.ready.push(task.parent);
  }

  /** No program can catch an error, so this always ends the evaluation. Calls add their places. */
  private unwind(from: Task, error: unknown): void {
    for (let task: Task | undefined = from; task; task = task.parent) {
      for (const steps of task.stack.toReversed()) {
        try {
          steps.throw(error);
        } catch (thrown) {
          error = thrown;
        }
      }
    }
    error = asLispError(error);
    if (error instanceof Exit || error instanceof LispError) this.end(error);
    else this.outcome = { thrown: error };
  }

  private end(result: Value | Exit | LispError): void {
    const { definitions, prints: printed } = this.tasks[0];
    const prints = linesOf(printed);
    const value: Outcome = result instanceof LispError
      ? { status: "error", error: result, prints }
      : !(result instanceof Exit)
      ? { status: "continued", value: result, definitions, prints }
      : result.status === "failed"
      ? { status: "failed", value: result.value, calls: result.calls, prints }
      : { status: "returned", value: result.value, definitions, prints };
    this.outcome = { value };
  }

  private finish(): void {
    this.cancelTimer?.();
    this.controller?.abort(ENDED);
    this.onEnd?.();
  }

  private setTimer(): void {
    const deadline = this.tasks.reduce((first, task) => Math.min(first, task.deadline), Infinity);
    if (this.options.pace) return this.setPacedTimers(this.options.pace, deadline);
    if (deadline >= this.timerAt) return;
    this.cancelTimer?.();
    this.timerAt = deadline;
    this.cancelTimer = atDeadline(Date.now() + Math.max(deadline - performance.now(), 1), () => {
      this.timerAt = Infinity;
      this.interrupt();
    });
  }

  /** A paced timer may expire early, and then decides which limit was reached. */
  private setPacedTimers(pace: Pace, first: number): void {
    const whole = this.tasks[0].deadline;
    const epoch = Date.now() - performance.now();
    this.cancelTimer?.();
    const cancelWhole = pace.timer("evaluation", epoch + whole, () => {
      for (const task of this.tasks) task.deadline = whole;
      this.interrupt(whole);
    });
    const cancelParallel = first < whole
      ? pace.timer("parallel", epoch + first, () => this.interrupt(first))
      : undefined;
    this.cancelTimer = () => {
      cancelWhole();
      cancelParallel?.();
    };
  }

  /** Goes on, first failing a task that was cancelled or is out of time. */
  private interrupt(now = performance.now()): void {
    if (this.outcome) return;
    for (const task of this.tasks.toReversed()) {
      const error = this.reasonToStop(task, now);
      if (!error) continue;
      task.failure = { error };
      this.ready.unshift(task);
      break;
    }
    this.resume();
  }
}
