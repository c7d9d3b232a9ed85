/** The limit catalog, from which schemas, docs and messages are all derived. */

type Row = readonly [
  /** What a run gets when the manifest is silent; null for a limit that is off until installed. */
  effective: number | null,
  /** The ceiling when the host document is silent. */
  installed: number | null,
  meaning: string,
  options?: { readonly min?: number; readonly max?: number; readonly hostOnly?: true },
];

/** The accounted bytes of one heap word. */
export const WORD_BYTES = 8;

const HOST_ONLY = { min: 100, max: 30_000, hostOnly: true } as const;

// deno-fmt-ignore
const CATALOG = {
  run_duration_ms: [30_000, 1_800_000, "The whole run, starting its providers included."],
  workflow_timeout_ms: [30_000, 1_800_000, "The workflow's evaluation."],
  evaluation_timeout_ms: [30_000, 600_000, "One mission evaluation, or one REPL form."],
  evaluation_admission_timeout_ms: [10_000, 600_000, "How long a mission evaluation waits for its turn."],
  parallel_timeout_ms: [60_000, 600_000, "One pmap or pcalls."],
  llm_request_timeout_ms: [120_000, 120_000, "One live model call.", { min: 100, max: 1_800_000 }],
  llm_request_output_tokens: [4_096, 65_536, "Output of one model call, sent as max_tokens.", { max: 1_000_000 }],
  llm_total_tokens: [null, null, "Input and output tokens of all live model calls in a run.", { max: Number.MAX_SAFE_INTEGER }],
  llm_cost_microusd: [null, null, "Cost of all live model calls in a run, in millionths of a US dollar.", { max: Number.MAX_SAFE_INTEGER }],
  workflow_capability_calls: [256, 4_096, "Calls that the workflow makes, model calls among them."],
  workflow_capability_calls_per_name: [128, 2_048, "Workflow calls to one capability, such as llm-request."],
  mission_capability_calls: [256, 4_096, "Tool calls that all missions make."],
  mission_capability_calls_per_name: [128, 2_048, "Mission calls to one tool."],
  subordinate_evaluations: [128, 2_048, "Mission evaluations in a run; an agent uses one a turn."],
  subordinate_source_checks: [128, 2_048, "Programs checked without being run."],
  protocol_errors: [64, 512, "Malformed calls and model answers that a run may recover from."],
  live_provider_tasks: [8, 8, "Provider calls in flight, and parallel branches of one evaluation."],
  workflow_loop_iterations: [null, null, "Iterations of one activation of a loop in the workflow."],
  evaluation_loop_iterations: [null, null, "Iterations of one activation of a loop in a mission."],
  workflow_heap_words: [8_000_000, 8_000_000, "Live data of the workflow, in words of 8 bytes."],
  evaluation_heap_words: [1_250_000, 1_250_000, "Live data of one mission evaluation, in words of 8 bytes."],
  provider_heap_words: [5_000_000, 5_000_000, "One decoded provider response, in words of 8 bytes."],
  evaluation_memory_bytes: [2_000_000, 32_000_000, "Definitions that a mission keeps between evaluations."],
  evaluation_history_bytes: [1_000_000, 16_000_000, "The values *1, *2 and *3, each and together."],
  entry_source_bytes: [262_144, 4_000_000, "The source that starts the workflow."],
  subordinate_source_bytes: [131_072, 2_000_000, "One program that a mission evaluates or checks."],
  capability_argument_bytes: [262_144, 4_000_000, "The arguments of one call, as JSON."],
  capability_result_bytes: [1_000_000, 16_000_000, "The result of one call, as JSON."],
  terminal_result_bytes: [1_000_000, 16_000_000, "The run's result, as JSON."],
  event_payload_bytes: [262_144, 4_000_000, "One trace event."],
  normal_event_count: [256, 4_096, "Events kept in a trace, normal or private."],
  normal_event_bytes: [4_000_000, 64_000_000, "All events kept in a trace, normal or private."],
  local_preflight_timeout_ms: [5_000, 5_000, "All local checks of the selected providers together.", HOST_ONLY],
  selection_validation_timeout_ms: [5_000, 5_000, "Reading an MCP server's whole list of tools, against which its selection is checked.", HOST_ONLY],
  provider_cleanup_timeout_ms: [5_000, 5_000, "Shutting the providers down.", HOST_ONLY],
  doctor_connectivity_timeout_ms: [10_000, 10_000, "One check of doctor --connect.", HOST_ONLY],
} as const satisfies Record<string, Row>;

export type LimitName = keyof typeof CATALOG;

/** A value for every limit. The four optional ones are null when off. */
export type Limits = {
  readonly [Name in LimitName]: typeof CATALOG[Name][0] extends null ? number | null : number;
};

/** One row of the catalog. */
export interface LimitRow {
  readonly name: LimitName;
  readonly effective: number | null;
  readonly installed: number | null;
  readonly meaning: string;
  readonly min: number;
  readonly max: number;
  /** A manifest cannot name it. */
  readonly hostOnly: boolean;
}

function limitRow(name: LimitName): LimitRow {
  const [effective, installed, meaning, options]: Row = CATALOG[name];
  const { min = 1, max = 2_592_000_000, hostOnly = false } = options ?? {};
  return { name, effective, installed, meaning, min, max, hostOnly };
}

/** Every row of the catalog. */
export function limitRows(): LimitRow[] {
  return (Object.keys(CATALOG) as LimitName[]).map(limitRow);
}

/** The rows that a manifest may name. */
export function manifestLimitRows(): LimitRow[] {
  return limitRows().filter((row) => !row.hostOnly);
}

function mapLimits(value: (row: LimitRow) => number | null): Limits {
  return Object.fromEntries(limitRows().map((row) => [row.name, value(row)])) as Limits;
}

/** The ceilings of a host document whose `limits` are `declared`. */
export function installedLimits(declared: Partial<Limits> = {}): Limits {
  return mapLimits((row) => declared[row.name] ?? row.installed);
}

/** What a run gets, given requests that are within the ceilings. With no arguments, the defaults. */
export function effectiveLimits(
  requested: Partial<Limits> = {},
  installed: Limits = installedLimits(),
): Limits {
  return mapLimits(({ name, effective, hostOnly }) => {
    const ceiling = installed[name];
    if (hostOnly || ceiling === null) return ceiling;
    return requested[name] ?? Math.min(effective ?? ceiling, ceiling);
  });
}

/**
 * Words a breach of the limit `name`, whose value was `value`, as parts of a diagnostic.
 * With the `installed` ceilings, the remedy says exactly which documents must change.
 */
export function limitBreach(
  name: LimitName,
  value: number,
  installed?: Limits,
): { message: string; remedy: string } {
  const ceiling = installed?.[name];
  const { hostOnly, effective } = limitRow(name);
  const host = "the host document (ptc-host.json)";
  const manifest = "the manifest (ptc.json)";
  let where = `${manifest}, and in ${host} if its ceiling is lower`;
  if (hostOnly) where = host;
  else if (ceiling && value < ceiling) where = `${manifest}; the host allows up to ${ceiling}`;
  else if (ceiling && effective === null) where = `${host}, and in ${manifest} if it is set there`;
  else if (ceiling) where = `both ${host} and ${manifest}`;
  if (name === "llm_request_timeout_ms") where += ", with the model's ceilings.request_timeout_ms";
  return {
    message: `the limit ${name} (${value}) was exceeded`,
    remedy: `Raise limits.${name} in ${where}.`,
  };
}
