/** The part of a component override that needs the expanded bundle. Pure, for the kernel. */

import { sha256Digest } from "../json/mod.ts";
import { type DiagnosticSource, PtcError } from "./diagnostic.ts";
import type { ComponentOverride } from "./plan.ts";

export const OVERRIDE_SOURCE: DiagnosticSource = {
  kind: "component_override",
  name: "component-override.json",
};

/** The refusal of a descriptor because of one field. */
export function overrideRefusal(field: string, problem: string, remedy: string): PtcError {
  const message = `in the override descriptor, ${field} ${problem}`;
  return new PtcError("override_invalid", {
    message,
    source: OVERRIDE_SOURCE,
    path: `/${field}`,
    remedy,
  });
}

/** The source to compile in place of `current`, which is undefined if the target lacks the component. */
export async function applyOverride(
  override: ComponentOverride,
  current: string | undefined,
): Promise<string> {
  if (current === undefined) {
    throw overrideRefusal(
      "component_id",
      "names no component of the target",
      "Name one that the manifest selects there.",
    );
  }
  const hash = await sha256Digest(current);
  if (hash === override.baseSourceHash) return override.source;
  throw overrideRefusal(
    "base_source_hash",
    "is not the digest of the selected source",
    `Derive the candidate again from the present source, which is ${hash}.`,
  );
}
