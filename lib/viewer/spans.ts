/** A run's evaluations and calls, placed in time. */

import type { Trace } from "../evidence/mod.ts";
import { LLM_REQUEST } from "../kernel/environment.ts";
import type { EventData } from "../kernel/outcome.ts";
import { routes } from "../kernel/routes/mod.ts";
import { flatten, numberAt, textAt, timeOf } from "./fields.ts";
import type { RunView, Span } from "./page/wire.ts";

/** An evaluation or a call, with the data of both its events. */
export interface Step {
  readonly id: string;
  readonly kind: Span["kind"];
  readonly start: number;
  readonly end: number;
  readonly data: EventData;
  readonly parentId?: string;
}

const FAILED = ["error", "evaluation_error", "failed"];

export function stepsOf({ events, spans }: Trace): Step[] {
  const origin = timeOf(events[0]);
  const moments = new Map<string, number>();
  for (const event of events) {
    const [subject, edge] = event.type.split("-");
    moments.set(`${edge} ${textAt(event.data, `${subject}_id`)}`, timeOf(event) - origin);
  }
  const last = timeOf(events.at(-1)!) - origin;
  return [...spans].map(([id, { started, stopped, evaluationId }]) => ({
    id,
    kind: kindOf(started),
    start: moments.get(`started ${id}`)!,
    end: moments.get(`stopped ${id}`) ?? last,
    data: { ...started, ...stopped },
    parentId: evaluationId ?? textAt(started, "parent_evaluation_id"),
  }));
}

function kindOf(data: EventData): Span["kind"] {
  if (!data.capability_id) return data.environment === "mission" ? "program" : "workflow";
  if (data.name === LLM_REQUEST) return "model";
  return routes().has(textAt(data, "name") ?? "") ? "runtime" : "tool";
}

/** The steps as a tree's rows. */
export function spansOf(steps: readonly Step[]): Span[] {
  const children = Map.groupBy(steps, (step) => step.parentId);
  const numbers = new Map(programsOf(steps).map((step, i) => [step, i + 1]));
  const rows = (parentId: string | undefined, depth: number): Span[] =>
    (children.get(parentId) ?? []).flatMap((step) => {
      const { id, kind, start, end, data } = step;
      const ending = textAt(data, "status");
      const status = ending === undefined ? "open" : FAILED.includes(ending) ? "error" : "ok";
      const name = kind === "program"
        ? `program ${numbers.get(step)}`
        : textAt(data, kind === "model" && data.alias ? "alias" : "name") ?? kind;
      const note = status === "error" ? errorClass(data) : noteOf(step);
      const hash = textAt(data, "source_hash");
      const span: Span = {
        id,
        kind,
        name,
        depth,
        start,
        end,
        status,
        note,
        hash,
        facts: flatten(data),
      };
      return [span, ...rows(id, depth + 1)];
    });
  return rows(undefined, 0);
}

function programsOf(steps: readonly Step[]): Step[] {
  return steps.filter((step) => step.kind === "program");
}

function errorClass(data: EventData): string {
  return textAt(data, "reason") ?? textAt(data, "kind") ?? textAt(data, "status")!;
}

function noteOf({ kind, data }: Step): string {
  const [input, output] = ["input", "output"].map((name) => numberAt(data, "usage", name));
  if (input !== undefined && output !== undefined) {
    return `${input.toLocaleString("en-US")} in, ${output.toLocaleString("en-US")} out`;
  }
  if (kind !== "program") return "";
  const mission = textAt(data, "mission_name");
  return [mission !== "default" && mission, textAt(data, "status")].filter(Boolean).join(", ");
}

/** How many model and tool calls were under way, at each moment at which that changed. */
export function inFlightOf(steps: readonly Step[]): RunView["inFlight"] {
  let calls = 0;
  return steps
    .filter(({ kind }) => kind === "model" || kind === "tool")
    .flatMap(({ start, end }) => [[start, 1], [end, -1]])
    .sort(([a, aChange], [b, bChange]) => a - b || aChange - bChange)
    .map(([time, change]) => [time, calls += change]);
}
