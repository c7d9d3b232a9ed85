/** The list of runs in a folder of traces, kept up to date by reading only what is new. */

import { lookAt } from "../config/file_info.ts";
import { joinPath } from "../config/files.ts";
import { EvidenceError, listFolder, skimTrace, traceName } from "../evidence/mod.ts";
import { LLM_REQUEST } from "../kernel/environment.ts";
import { entriesAt, numberAt } from "./fields.ts";
import type { RunList, RunRow, SortKey } from "./page/wire.ts";
import { labelsOf } from "./setup.ts";

const DEFAULT_ROWS = 100;
const UNREADABLE_SHOWN = 20;
const SORT_KEYS: readonly SortKey[] = [
  "started",
  "duration",
  "modelCalls",
  "toolCalls",
  "tokens",
  "cost",
];

type Entry = { readonly row: RunRow; readonly words: string } | { readonly reason: string };

export class RunIndex {
  #entries = new Map<string, Entry>();

  constructor(private readonly dir: string, private readonly withPrivate: boolean) {}

  /** The runs that the query's `search` and `status` match, in its `sort` and `order`. */
  list(query: URLSearchParams): RunList {
    const withheld = this.#refresh();
    const runs = [...this.#entries.values()].filter((entry) => "row" in entry);
    const unreadable = [...this.#entries].flatMap(([file, it]) =>
      "reason" in it ? [{ file, ...it }] : []
    );
    const search = (query.get("search") ?? "").toLowerCase().split(/\s+/);
    const found = runs.filter(({ words }) => search.every((word) => words.includes(word)))
      .map(({ row }) => row);
    const counts = { ok: 0, error: 0, open: 0 };
    for (const { status } of found) counts[status]++;
    const matched = found.filter(({ status }) => status === (query.get("status") || status));
    const billed = matched.filter(({ replay }) => !replay);
    const sum = (key: "tokens" | "cost") => billed.reduce((sum, row) => sum + (row[key] ?? 0), 0);
    return {
      rows: matched.sort(orderOf(query)).slice(0, Number(query.get("limit")) || DEFAULT_ROWS),
      total: runs.length,
      counts,
      matched: { runs: matched.length, tokens: sum("tokens"), cost: sum("cost") },
      withheld,
      unreadable: { count: unreadable.length, first: unreadable.slice(0, UNREADABLE_SHOWN) },
    };
  }

  /** Catches up with the folder, and returns how many private traces it passed over. */
  #refresh(): number {
    const entries = new Map<string, Entry>();
    let withheld = 0;
    // The folder appears with the project's first run.
    for (const file of lookAt(this.dir) ? listFolder(this.dir) : []) {
      const known = this.#entries.get(file);
      // Nothing follows a run's last event. Any other file may still be growing.
      const settled = known && "row" in known && known.row.status !== "open";
      const name = settled ? null : traceName(file);
      if (settled) entries.set(file, known);
      else if (name?.private && !this.withPrivate) withheld++;
      else if (name) entries.set(file, read(joinPath(this.dir, file)));
    }
    this.#entries = entries;
    return withheld;
  }
}

function read(path: string): Entry {
  try {
    const row = rowOf(skimTrace(path));
    const words = [row.id, row.reason, row.private && "private", ...row.labels].filter(Boolean);
    return { row, words: words.join(" ").toLowerCase() };
  } catch (error) {
    if (error instanceof EvidenceError) return { reason: error.message };
    throw error;
  }
}

/** Unknown figures come last in either order, and equal ones newest first. */
function orderOf(query: URLSearchParams): (a: RunRow, b: RunRow) => number {
  const key = SORT_KEYS.find((key) => key === query.get("sort")) ?? "started";
  const sign = query.get("order") === "asc" ? 1 : -1;
  const rank = (row: RunRow) => row[key] === null ? Number.MAX_VALUE : row[key] * sign;
  return (a, b) => rank(a) - rank(b) || b.started - a.started;
}

export function rowOf({ brief, started, stopped }: ReturnType<typeof skimTrace>): RunRow {
  const spend = brief.llm_spend;
  const spent = (...path: string[]) =>
    spend?.state === "empty" ? 0 : numberAt(spend, ...path) ?? null;
  const [input, output] = [spent("input"), spent("output")];
  const toolCalls = ["workflow", "mission"]
    .flatMap((environment) => entriesAt(stopped?.data.usage, "capability_calls", environment))
    .reduce((sum, [name, calls]) => sum + (name === LLM_REQUEST ? 0 : numberAt(calls) ?? 0), 0);
  return {
    id: brief.run_id,
    status: !brief.complete ? "open" : brief.status === "ok" ? "ok" : "error",
    reason: brief.terminal_reason,
    private: brief.source === "private",
    replay: started.data.replay_of !== undefined,
    started: Date.parse(brief.start_timestamp),
    duration: brief.duration_ms,
    programs: brief.subordinate_evaluations,
    modelCalls: brief.llm_calls,
    toolCalls: stopped ? toolCalls : null,
    tokens: input === null || output === null ? null : input + output,
    cost: spent("total_cost", "microunits"),
    labels: labelsOf(started),
  };
}
