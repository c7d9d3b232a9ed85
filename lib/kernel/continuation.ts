/** What evaluations leave for later ones: definitions, and the results behind `*1`, `*2` and `*3`. */

import type { Limits } from "../config/limits.ts";
import { type Definitions, retainedSize, type Value } from "../lisp/mod.ts";
import type { Environment } from "./environment.ts";
import type { EvaluationMemory } from "./outcome.ts";

export interface Continuation {
  readonly definitions: Definitions;
  /** Oldest first. */
  readonly history: readonly Value[];
  readonly memoryBytes: number;
  readonly historyBytes: number;
}

const EMPTY: Continuation = {
  definitions: new Map(),
  history: [],
  memoryBytes: 0,
  historyBytes: 0,
};

/** One continuation for each environment. The byte limits apply to all of them together. */
export class Continuations {
  #committed?: Map<Environment, Continuation>;

  of(environment: Environment): Continuation {
    return this.#committed?.get(environment) ?? EMPTY;
  }

  /**
   * Keeps `definitions`, and `result` unless it is undefined; or keeps neither, and names the limit
   * that they would pass.
   */
  commit(
    environment: Environment,
    definitions: Definitions,
    result: Value | undefined,
    limits: Limits,
  ): "evaluation_memory_bytes" | "evaluation_history_bytes" | undefined {
    const before = this.of(environment);
    const all = this.report();
    let { history, memoryBytes, historyBytes } = before;
    if (definitions !== before.definitions) {
      const room = limits.evaluation_memory_bytes - all.memory_bytes + memoryBytes;
      memoryBytes = retainedSize([...definitions.keys(), ...definitions.values()], room);
      if (memoryBytes > room) return "evaluation_memory_bytes";
    }
    if (result !== undefined) {
      const room = limits.evaluation_history_bytes - all.history_bytes + historyBytes;
      history = [...history.slice(-2), result];
      historyBytes = retainedSize([...history], room);
      if (historyBytes > room) return "evaluation_history_bytes";
    }
    this.#committed ??= new Map();
    this.#committed.set(environment, { definitions, history, memoryBytes, historyBytes });
  }

  /** The sizes of one environment's continuation, or of all. */
  report(environment?: Environment): EvaluationMemory {
    const sum = { defined_count: 0, history_count: 0, memory_bytes: 0, history_bytes: 0, bytes: 0 };
    for (const kept of environment ? [this.of(environment)] : this.#committed?.values() ?? []) {
      sum.defined_count += kept.definitions.size;
      sum.history_count += kept.history.length;
      sum.memory_bytes += kept.memoryBytes;
      sum.history_bytes += kept.historyBytes;
    }
    sum.bytes = sum.memory_bytes + sum.history_bytes;
    return sum;
  }
}
