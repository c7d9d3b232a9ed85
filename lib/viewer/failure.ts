/** Why a run failed, and where. */

import { PtcError } from "../config/diagnostic.ts";
import { catalogEntries } from "../config/diagnostics.ts";
import { limitBreach, limitRows } from "../config/limits.ts";
import { loadManifest } from "../config/manifest.ts";
import { readManifest, type Target } from "../config/target.ts";
import { preludeIn, type Trace } from "../evidence/trace.ts";
import { expand, preludeOf, type Unit } from "../kernel/bundles.ts";
import type { EventData } from "../kernel/outcome.ts";
import type { Inspected } from "./blocks.ts";
import { at, flatten, numberAt, textAt } from "./fields.ts";
import type { Excerpt, Failure } from "./page/wire.ts";

const CONTEXT_LINES = 2;

/** For a trace that ends in an error. Its inspection file, if it was read, says more. */
export async function failureOf(trace: Trace, target: Target, run?: Inspected): Promise<Failure> {
  const stopped = trace.stopped!.data;
  const { outcome: _outcome, usage: _usage, reason, location, ...facts } = stopped;
  const code = textAt(reason) ?? "error";
  const general = wording(code, stopped);
  const details = run?.evidence.items(run.id, "execution_errors")[0]?.details;
  return {
    code,
    message: textAt(details, "message") ?? general?.message ?? "",
    detail: textAt(details, "detail") ?? flatten(facts).map((fact) => fact.join(": ")).join(" · "),
    // Some remedies only say to read the file that is being shown.
    remedy: run && general?.remedy.includes("inspection file") ? undefined : general?.remedy,
    excerpt: run ? recordedExcerpt(run, details) : await projectExcerpt(trace, location, target),
  };
}

function wording(
  code: string,
  stopped: EventData,
): { message: string; remedy: string } | undefined {
  const limit = limitRows().find(({ name }) => name === stopped.limit);
  const value = numberAt(stopped, "limit_value");
  if (limit && value !== undefined) return limitBreach(limit.name, value);
  return catalogEntries().find((entry) => entry.code === code);
}

/** An error in no component is shown at the last program, if that one broke. */
function recordedExcerpt({ id, evidence }: Inspected, details: unknown): Excerpt | undefined {
  const line = numberAt(details, "line") ?? 0;
  const excerpt = textAt(details, "excerpt") ?? "";
  // Two environments may each have a component of that id.
  const component = evidence.items(id, "prelude_sources").find(({ component_id, source }) =>
    component_id === at(details, "component_id") &&
    String(source).split("\n")[line - 1]?.startsWith(excerpt.slice(0, -1))
  );
  if (component) return excerptAt(details, textAt(details, "file")!, String(component.source));
  const programs = evidence.items(id, "generated_sources");
  const last = programs.at(-1);
  const place = at(last, "result", "details");
  return excerptAt(place, `program ${programs.length}`, textAt(last, "source"));
}

/** A trace holds no source, only a hash, so the line is shown while the project still has it. */
async function projectExcerpt(
  trace: Trace,
  location: unknown,
  target: Target,
): Promise<Excerpt | undefined> {
  const id = textAt(location, "component_id");
  if (id === undefined) return undefined;
  const mission = textAt(location, "mission");
  const units = await unitsWithHash(target, mission, preludeIn(trace, mission)?.hash);
  const unit = units.find((unit) => unit.id === id);
  return excerptAt(location, unit?.sourceName ?? id, unit?.source);
}

async function unitsWithHash(
  target: Target,
  mission?: string,
  hash?: string | null,
): Promise<readonly Unit[]> {
  try {
    const manifest = loadManifest(readManifest(target));
    const { components } = manifest.missions.find(({ name }) => name === mission) ?? manifest;
    const units = [...expand(components, ".").values()];
    return (await preludeOf({ units })).hash === hash ? units : [];
  } catch (error) {
    // Old runs stay readable while the application is being edited.
    if (error instanceof PtcError) return [];
    throw error;
  }
}

function excerptAt(place: unknown, name: string, source?: string): Excerpt | undefined {
  const [line, column = 1] = [numberAt(place, "line"), numberAt(place, "column")];
  if (!line) return undefined;
  const first = Math.max(1, line - CONTEXT_LINES);
  const text = source?.split("\n").slice(first - 1, line + CONTEXT_LINES).join("\n");
  return { name, line, column, lines: text ? { first, text } : undefined };
}
