/** What a run was made of, in rows that two runs can be compared by. */

import type { Trace } from "../evidence/mod.ts";
import type { TraceEvent } from "../kernel/outcome.ts";
import { at, entriesAt, flatten, listAt, textAt } from "./fields.ts";
import type { Facts } from "./page/wire.ts";

export function setupOf({ events, stopped }: Trace): Facts {
  const { data } = events[0];
  const bundle = (prelude: unknown, name: string) =>
    flatten({ components: at(prelude, "component_ids"), hash: at(prelude, "hash") }, name);
  return [
    ...flatten(stopped?.data.result_hash, "result_hash"),
    ...bundle(data.workflow_prelude, "workflow"),
    ...entriesAt(data.missions).flatMap(([name, it]) =>
      bundle(at(it, "prelude"), `missions.${name}`)
    ),
    ...listAt(data.connector_snapshots).flatMap((snapshot) =>
      flatten({
        source: at(snapshot, "declaration", "source"),
        model: modelOf(snapshot),
        revision: at(snapshot, "declaration", "installation_revision"),
        tools: listAt(snapshot, "acquisition", "tools").map((tool) => at(tool, "name")),
        hash: at(snapshot, "snapshot_hash"),
      }, `providers.${textAt(snapshot, "provider")}`)
    ),
    ...[
      "application_content_digest",
      "component_overrides",
      "warnings",
      "labels",
      "limits",
      "replay_of",
    ]
      .flatMap((name) => flatten(at(data, name), name)),
  ].filter(([, value]) => value !== "");
}

/** The words by which a run is found: its providers, their public models, and its tags. */
export function labelsOf({ data }: TraceEvent): string[] {
  const providers = listAt(data.connector_snapshots)
    .map((snapshot) => modelOf(snapshot) ?? textAt(snapshot, "provider") ?? "");
  const tags = flatten(at(data, "labels", "tags")).map((pair) => pair.join("="));
  return [...new Set([data.replay_of ? "replay" : "", ...providers, ...tags])].filter(Boolean);
}

function modelOf(snapshot: unknown): string | undefined {
  return textAt(snapshot, "acquisition", "resolved_model");
}
