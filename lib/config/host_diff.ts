/** What changed in authority between two host documents. Pure. */

import { member } from "../json/mod.ts";
import type { Host } from "./installation.ts";

/** `widens` is also the verdict on a change that cannot be shown to be harmless. */
export type Direction = "widens" | "narrows" | "neutral";

export interface Change {
  /** Keys from the document's root. */
  readonly path: readonly string[];
  /** Undefined where the key is absent. Either may be a secret. */
  readonly before: unknown;
  readonly after: unknown;
  readonly direction: Direction;
}

type Judge = (before: unknown, after: unknown) => Direction;

const neutral: Judge = () => "neutral";
const direction = (wider: boolean): Direction => wider ? "widens" : "narrows";
/** No value means no bound. */
const bound: Judge = (before, after) =>
  direction(Number(after ?? Infinity) > Number(before ?? Infinity));
const toward = (wide: unknown): Judge => (_, after) => direction(after === wide);
const list: Judge = (before, after) =>
  direction(((after ?? []) as unknown[]).some((item) => !(before as unknown[])?.includes(item)));
/** A grant: only its removal is sure to narrow. */
const grant: Judge = (_, after) => direction(after !== undefined);
/** A safeguard: only its addition is sure to narrow. */
const safeguard: Judge = (before) => direction(before !== undefined);

/** By a value's path, with keys that the author chose as `*`. The first match counts. */
const JUDGES: readonly [RegExp, Judge][] = [
  [/^credentials\/\*\/literal$/, neutral],
  [/^limits\/|\/ceilings\/|_ms$|\/(max_tokens|stderr_bytes)$/, bound],
  [/\/params\/|\/reservation_tariff|\/(installation_revision|description|protocol)$/, neutral],
  [/\/(cache|structured_output_mode)$/, neutral],
  [/\/(model_visible|inherit_environment|allow_insecure_loopback)$/, toward(true)],
  [/\/error_feedback$/, toward("bounded")],
  [/\/refresh_access$/, toward("when_supported")],
  [/\/data_class$/, toward("normal")],
  [/\/usage_guarantees\//, (_, after) => direction(!after)],
  [/\/(accepts_data|scope_ceiling|default_scopes|grant_types|redirect_uris)$|_origins$/, list],
  [/\/(pin|snapshot_identity)$/, safeguard],
  [/\/auth$/, (_, after) => direction((after as unknown[]).length > 0)],
  [/\/(\*|credential|oauth)$/, grant],
];

/** The objects whose keys the author chooses. */
const MAPS = /^(install|credentials|install\/\*\/(tools|transport\/env))$/;

/** Every difference between two hosts, once their defaults are filled in. */
export function diffHosts(before: Host, after: Host): Change[] {
  const tree = ({ install, credentials, limits, stdioLauncher }: Host) => ({
    install: Object.fromEntries(install),
    credentials: Object.fromEntries(credentials),
    limits,
    runtime: { stdio_launcher: stdioLauncher ?? undefined },
  });
  return [...differences(tree(before), tree(after), [], "")];
}

function* differences(
  before: unknown,
  after: unknown,
  path: readonly string[],
  shape: string,
): Generator<Change> {
  if (isObject(before) && isObject(after) && kindOf(before) === kindOf(after)) {
    for (const key of new Set([...Object.keys(before), ...Object.keys(after)])) {
      const step = MAPS.test(shape) ? "*" : key;
      const inner = shape ? `${shape}/${step}` : step;
      yield* differences(member(before, key), member(after, key), [...path, key], inner);
    }
  } else if (JSON.stringify(before) !== JSON.stringify(after)) {
    const judge = JUDGES.find(([pattern]) => pattern.test(shape))?.[1];
    yield { path, before, after, direction: judge?.(before, after) ?? "widens" };
  }
}

function isObject(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

/** Objects of different kinds have different keys, so one replaces the other as a whole. */
function kindOf(value: Record<string, unknown>): unknown {
  const form = ["env", "file", "literal"].find((key) => typeof value[key] === "string");
  return [value.source, value.type, form].find((kind) => typeof kind === "string");
}
