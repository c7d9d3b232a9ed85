/** Parsing one canonical trace, and refusing one that a run could not have written. */

import { canonicalJson, isJsonObject, type Json, type JsonObject } from "../json/mod.ts";
import type { Prelude } from "../kernel/bundles.ts";
import type { Counts, EventData, TraceEvent } from "../kernel/outcome.ts";
import { demand } from "./error.ts";
import { eachLine, isName, type Line } from "./lines.ts";

export const TRACE_VERSION = 2;

/** A valid trace, with its events indexed. */
export interface Trace {
  readonly events: readonly TraceEvent[];
  /** The `run-stopped` event, if the run got that far. */
  readonly stopped: TraceEvent | undefined;
  /** How many events of each type a ceiling kept out. */
  readonly dropped: Counts;
  /** Each evaluation and capability call, by its id. */
  readonly spans: ReadonlyMap<string, Span>;
}

/** The data of a `…-started` event and of its `…-stopped`. */
export interface Span {
  readonly started: EventData;
  stopped?: EventData;
  /** For a capability call, the evaluation that made it. */
  readonly evaluationId?: string;
}

/** Throws an `EvidenceError`. */
export function parseTrace(text: string | null): Trace {
  const events: TraceEvent[] = [];
  const spans = new Spans();
  eachLine(text, TRACE_VERSION, (line) => {
    const event = asEvent(line);
    const previous = events.at(-1)?.type;
    demand((event.type === "run-started") === !previous, "run-started must come first, and once");
    demand(previous !== "run-stopped", "an event follows run-stopped");
    demand(previous !== "events-dropped" || event.type === "run-stopped", "run-stopped is due");
    spans.add(event);
    events.push(event);
  });
  const stopped = events.at(-1)!.type === "run-stopped" ? events.at(-1) : undefined;
  const marker = events.at(-2)?.type === "events-dropped" ? events.at(-2)!.data.counts : {};
  const dropped = stopped ? droppedBy(stopped) : {};
  demand(
    canonicalJson(marker as Json ?? null) === canonicalJson(dropped),
    "events-dropped and run-stopped disagree",
  );
  const whole = events.at(-1)!.sequence === events.length && !spans.orphans;
  demand(whole || Object.keys(dropped).length, "events are missing, and none was reported dropped");
  return { events, stopped, dropped, spans: spans.byId };
}

/** `line` as an event, if its own members are sound. */
export function asEvent(line: Line): TraceEvent {
  const { type, data } = line;
  demand(isName(type) && isJsonObject(data), "it has no type or no data");
  demand(
    data.environment === "mission" ? isName(data.mission_name) : data.mission_name === undefined,
    "mission_name belongs on exactly the events of a mission",
  );
  if (type === "run-started") {
    demand(isJsonObject(data.missions), "run-started has no missions");
    const missions = Object.values(data.missions);
    const preludes = missions.map((mission) => isJsonObject(mission) ? mission.prelude : null);
    if (data.workflow_prelude !== undefined) preludes.push(data.workflow_prelude);
    demand(preludes.every(isPrelude), "a list of components is not sound");
  }
  if (type === "run-stopped") demand(isName(data.outcome), "run-stopped has no outcome");
  return line as unknown as TraceEvent;
}

/** The counts of dropped events that `run-stopped` reports. */
export function droppedBy({ data }: TraceEvent): Counts {
  return objectIn(objectIn(data.usage).events_dropped) as Counts;
}

/** `value` if it is an object, and otherwise an empty one. */
export function objectIn(value: unknown): JsonObject {
  return isJsonObject(value) ? value : {};
}

/** The components that the run froze for a mission, or without one for the workflow. */
export function preludeIn({ events: [{ data }] }: Trace, mission?: string): Prelude | undefined {
  if (mission === undefined) return data.workflow_prelude as Prelude | undefined;
  return objectIn(objectIn(data.missions)[mission]).prelude as Prelude | undefined;
}

function isPrelude(value: Json): boolean {
  const { component_ids: ids, dependency_indices: edges, hash } = objectIn(value);
  if (!Array.isArray(ids) || !Array.isArray(edges) || ids.length !== edges.length) return false;
  const earlier = (list: Json, own: number) =>
    Array.isArray(list) &&
    (list as number[]).every((index, i, all) =>
      Number.isInteger(index) && index < own && index > (all[i - 1] ?? -1)
    );
  const hashed = hash === null ? ids.length === 0 : /^[0-9a-f]{64}$/.test(hash as string);
  return hashed && ids.every(isName) && new Set(ids).size === ids.length && edges.every(earlier);
}

/** Pairs starts with stops, and checks that evaluations nest. */
class Spans {
  readonly byId = new Map<string, Span>();
  /** Whether an event refers to a start that is absent, which only a dropped event excuses. */
  orphans = false;
  /** The latest evaluation of each environment. A run evaluates in one mission at a time. */
  readonly #current = new Map<unknown, string>();

  add({ type, data }: TraceEvent): void {
    const [, kind, edge] = /^(evaluation|capability)-(started|stopped)$/.exec(type) ?? [];
    if (!kind) return;
    const id = data[`${kind}_id`];
    demand(isName(id), `it has no ${kind}_id`);
    const span = this.byId.get(id);
    if (edge === "stopped") return this.#stop(span, data);
    demand(!span, `${kind}_id is used twice`);
    if (kind === "capability") {
      this.byId.set(id, { started: data, evaluationId: this.#current.get(data.environment) });
      return;
    }
    if (data.parent_evaluation_id !== undefined) this.#checkParent(data);
    this.#current.set(data.environment, id);
    this.byId.set(id, { started: data });
  }

  #stop(span: Span | undefined, data: EventData): void {
    if (!span) return void (this.orphans = true);
    const repeated = ["environment", "mission_name", "name", "parent_evaluation_id"];
    demand(!span.stopped, "it stops something twice");
    demand(repeated.every((key) => data[key] === span.started[key]), "it contradicts its start");
    span.stopped = data;
  }

  #checkParent({ environment, parent_evaluation_id: id }: EventData): void {
    const parent = this.byId.get(id as string);
    demand(
      environment === "mission" && parent && parent.started.evaluation_id === id &&
        parent.started.environment === "workflow" && !parent.stopped,
      "its parent is not an open workflow evaluation",
    );
  }
}
