/** One evaluation in progress, as its tool calls see it. */

import type { LimitName } from "../config/limits.ts";
import type { LispError, Value } from "../lisp/mod.ts";
import type { Refusal } from "./answer.ts";
import type { Environment } from "./environment.ts";
import type { Run } from "./run.ts";
import { Waits } from "./waiting.ts";

export class Scope {
  readonly id: string;
  readonly waits = new Waits();
  /** Whether a write may have reached its server. */
  wrote = false;
  /** Set when a provider failed in a way that no other program can get past. */
  terminal?: "input_required" | "input_validation_unavailable";
  /** The envelope of the latest call, if that was an error. */
  lastRefusal?: Value;

  /** @param readOnly Makes a call to a write capability end the evaluation. */
  constructor(readonly run: Run, readonly environment: Environment, readonly readOnly = false) {
    this.id = `${environment.kind}-evaluation-${run.nextId()}`;
  }

  /** Records in the trace that something was refused or cut short by `limit`. */
  reached(limit: string, value: number, reason = limit): void {
    this.run.events?.emit("limit-exceeded", {
      ...this.environment.facts,
      evaluation_id: this.id,
      reason,
      limit,
      limit_value: value,
    });
  }

  /** The refusal of a call that would pass the limit `limit`. */
  exceeded(limit: LimitName, reason: string, name: string): Refusal {
    const { run } = this;
    const limit_value = run.limits[limit]!;
    const code = reason === "capability_quota" ? "capability_quota_exceeded" : undefined;
    this.reached(limit, limit_value, reason);
    const cause = run.breach(limit, code, { detail: `The call was to tool/${name}.` });
    const details = { limit, limit_value, name };
    return { ok: false, kind: "limit_exceeded", reason, details, cause };
  }

  /** The limit behind `error`, if it is a limit's doing. */
  limitOf({ kind, details }: LispError): LimitName | undefined {
    const prefix = this.environment.kind === "workflow" ? "workflow" : "evaluation";
    if (details.limit === "heap") return `${prefix}_heap_words`;
    if (kind === "loop_limit_exceeded") return `${prefix}_loop_iterations`;
    if (kind === "parallel_capacity_exceeded") return "live_provider_tasks";
    if (kind !== "timeout" || details.limit === "regex") return undefined;
    return details.limit === "parallel" ? "parallel_timeout_ms" : `${prefix}_timeout_ms`;
  }
}
