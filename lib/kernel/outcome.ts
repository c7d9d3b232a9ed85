/** What a run takes and what it leaves. Apart from the port, signal and callbacks, all is cloneable. */

import type { Diagnostic, Warning } from "../config/diagnostic.ts";
import type { ProviderDescription, ProviderPort } from "./provider_port.ts";
import type { Timeline } from "./timeline.ts";

/** The providers of an application, acquired. Keep one object for all runs: work is cached on it. */
export interface Providers {
  readonly port: ProviderPort;
  /** What each offers, as acquisition found it. */
  readonly descriptions: readonly ProviderDescription[];
}

export interface RunOptions {
  readonly runId: string;
  /** Required when the application selects any provider. */
  readonly providers?: Providers;
  /** Milliseconds since the epoch from which `run_duration_ms` counts; by default, now. */
  readonly startedAt?: number;
  /** Stops the run, which still ends with its usage. The reason may be a `PtcError` to end with. */
  readonly signal?: AbortSignal;
  /** Whether to retain events in {@linkcode RunOutcome.trace}. */
  readonly trace?: boolean;
  /** Whether to keep the run's data in {@linkcode RunOutcome.inspection}. It needs `trace`. */
  readonly inspect?: boolean;
  /** Sees every event as it happens, whatever the ceilings let the trace retain. */
  readonly onEvent?: (event: TraceEvent) => void;
  /** Told now and then, while an evaluation is busy, of about how many bytes it holds. */
  readonly onHeap?: (bytes: number, environment: "workflow" | "mission") => void;
  /** Recorded on `run-started`. */
  readonly warnings?: readonly Warning[];
  /** Replaces real time, which event timestamps keep all the same. */
  readonly timeline?: Timeline;
  /** The id of the recorded run that this one replays. */
  readonly replayOf?: string;
}

/** Plain JSON whose numbers are all safe integers. */
export type EventData = { readonly [key: string]: EventField };
type EventField = null | boolean | number | string | readonly EventField[] | EventData;

/** One canonical event. It never holds a prompt, program, argument or result. */
export type TraceEvent = {
  readonly schema_version: 2;
  readonly run_id: string;
  readonly trace_id: string;
  readonly sequence: number;
  readonly timestamp: string;
  readonly type: string;
  readonly data: EventData;
};

export type Counts = Readonly<Record<string, number>>;
export type Money = { readonly currency: "USD"; readonly microunits: number };

export type TokenUsage = {
  /** Cached tokens included. */
  readonly input?: number;
  /** Reasoning tokens included. */
  readonly output?: number;
  readonly cache_creation?: number;
  readonly cache_read?: number;
  readonly total_cost?: Money;
};

/** The calls to one model. `total_cost` is absent unless every call that may have cost was priced. */
export type UsageRow = {
  readonly calls: number;
  readonly successful_calls: number;
  readonly usage_calls: number;
  readonly missing_usage_calls: number;
  readonly usage_overflow: boolean;
  readonly usage: TokenUsage;
};

export type Spend =
  | { readonly state: "empty" | "incomplete" | "overflow" }
  | { readonly state: "unpriced"; readonly input: number; readonly output: number }
  | {
    readonly state: "available";
    readonly input: number;
    readonly output: number;
    readonly total_cost: Money;
  };

export type Budget = {
  readonly state: "available" | "incomplete" | "overrun";
  readonly limit: number;
  readonly reserved: number;
  readonly charged: number;
  readonly remaining: number;
  readonly refused: number;
};

export type CostBudget = Pick<Budget, "state" | "refused"> & {
  readonly currency: "USD";
  readonly limit_microusd: number;
  readonly reserved_microusd: number;
  readonly charged_microusd: number;
  readonly remaining_microusd: number;
};

/** The envelope's `execution.usage`. */
export type Usage = {
  readonly remaining_ms: number;
  /** By `environment/name`. */
  readonly capability_calls: Counts;
  /** By `environment/kind/reason`. */
  readonly capability_refusals: Counts;
  readonly subordinate_evaluations: number;
  readonly evaluations_by_mission: Counts;
  readonly protocol_errors: number;
  readonly agent_protocol_errors: number;
  readonly evaluation_memory_bytes: number;
  readonly evaluation_history_bytes: number;
  readonly evaluation_continuation_bytes: number;
  readonly events_dropped: Counts;
  readonly llm_usage_state: "available";
  readonly llm_usage: readonly (UsageRow & { alias: string; installation_revision: string })[];
  readonly llm_usage_by_model: readonly (UsageRow & { resolved_model: string })[];
  readonly unattributed_model_calls: number;
  readonly llm_budget: { readonly total_tokens: Budget | null; readonly cost: CostBudget | null };
  readonly llm_spend: Spend;
};

/** What missions retain between evaluations: the envelope's `execution.evaluation_memory`. */
export type EvaluationMemory = {
  readonly defined_count: number;
  readonly history_count: number;
  readonly memory_bytes: number;
  readonly history_bytes: number;
  readonly bytes: number;
};

/** The class of an evaluator error, with nothing of the program or its data. */
export type EvaluationError = { readonly kind: string; readonly message: string };

export type RunOutcome =
  & ({ readonly ok: true; readonly result: string } | {
    readonly ok: false;
    readonly diagnostic: Diagnostic;
  })
  & {
    readonly usage: Usage;
    readonly evaluation_memory: EvaluationMemory;
    readonly last_evaluation_error: EvaluationError | null;
    /** The retained events as JSON Lines; null unless asked for. */
    readonly trace: string | null;
    /** The inspection records as JSON Lines; null unless asked for. */
    readonly inspection: string | null;
    /** A warning for the terminal, which the envelope's closed `warnings` have no code for. */
    readonly notice?: string;
  };

/** What `validate` reports of the code. */
export interface Summary {
  readonly workflow_bundle_hash: string;
  /** Null for a mission without components. */
  readonly mission_bundle_hashes: Readonly<Record<string, string | null>>;
  readonly mission_grants: Readonly<
    Record<string, { data: string[]; exports: string[]; providers: string[] }>
  >;
}
