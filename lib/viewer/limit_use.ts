/** How much of each limit a run used, as far as its trace tells. */

import { type LimitName, manifestLimitRows } from "../config/limits.ts";
import type { Trace } from "../evidence/mod.ts";
import { at, entriesAt, numberAt } from "./fields.ts";
import type { LimitUse, RunRow } from "./page/wire.ts";
import { inFlightOf, type Step } from "./spans.ts";

type Amounts = readonly (number | undefined)[];

/** Of no amounts it is zero, but of amounts that are all unknown it is unknown. */
function combine(amounts: Amounts, by: (a: number, b: number) => number): number | undefined {
  const known = amounts.filter((amount) => amount !== undefined);
  return amounts.length && !known.length ? undefined : known.reduce((a, b) => by(a, b), 0);
}

const sum = (amounts: Amounts) => combine(amounts, (a, b) => a + b);
const most = (amounts: Amounts) => combine(amounts, Math.max);

export function limitUse(
  { events, stopped }: Trace,
  steps: readonly Step[],
  row: RunRow,
  traceBytes: number | undefined,
): LimitUse[] {
  const usage = stopped?.data.usage;
  const limitOf = (name: LimitName) => numberAt(events[0].data, "limits", name);
  const largest = (kind: Step["kind"], ...path: string[]) =>
    most(steps.filter((step) => step.kind === kind).map((step) => numberAt(step.data, ...path)));
  const calls = (environment: string) =>
    usage
      ? entriesAt(usage, "capability_calls", environment).map(([, count]) => numberAt(count))
      : [undefined];
  const [runLimit, remaining] = [limitOf("run_duration_ms"), numberAt(usage, "remaining_ms")];

  const used: Partial<Record<LimitName, number | null>> = {
    // The run's clock starts before its providers do, and so before its first event.
    run_duration_ms: runLimit && remaining !== undefined ? runLimit - remaining : row.duration,
    workflow_timeout_ms: largest("workflow", "duration_ms"),
    evaluation_timeout_ms: largest("program", "duration_ms"),
    llm_request_timeout_ms: largest("model", "duration_ms"),
    llm_request_output_tokens: largest("model", "usage", "output"),
    llm_total_tokens: numberAt(usage, "llm_budget", "total_tokens", "charged"),
    llm_cost_microusd: numberAt(usage, "llm_budget", "cost", "charged_microusd"),
    workflow_capability_calls: sum(calls("workflow")),
    workflow_capability_calls_per_name: most(calls("workflow")),
    mission_capability_calls: sum(calls("mission")),
    mission_capability_calls_per_name: most(calls("mission")),
    subordinate_evaluations: row.programs,
    subordinate_source_checks: numberAt(usage, "subordinate_source_checks"),
    protocol_errors: sum(
      ["protocol_errors", "agent_protocol_errors"].map((it) => numberAt(usage, it)),
    ),
    // A call that waits for a slot has already started.
    live_provider_tasks: Math.min(
      most(inFlightOf(steps).map(([, calls]) => calls))!,
      limitOf("live_provider_tasks") ?? Infinity,
    ),
    evaluation_memory_bytes: largest("program", "continuation", "memory_bytes"),
    evaluation_history_bytes: largest("program", "continuation", "history_bytes"),
    subordinate_source_bytes: largest("program", "source_bytes"),
    normal_event_count: events.length,
    normal_event_bytes: traceBytes,
  };
  const breaches = events.filter((it) => it === stopped || it.type === "limit-exceeded")
    .map((it) => it.data);
  return manifestLimitRows().map(({ name, meaning }) => {
    const breach = breaches.find((data) => at(data, "limit") === name);
    const limit = limitOf(name) ?? numberAt(breach, "limit_value") ?? null;
    return { name, meaning, limit, used: used[name] ?? null, reached: breach !== undefined };
  });
}
