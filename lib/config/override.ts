/** Loads a component override's descriptor and its candidate source. */

import { overrideSchema } from "../../schemas/manifest.ts";
import { sha256Digest } from "../json/mod.ts";
import { decode, type Kind, MAX_DOCUMENT_BYTES, parseDocument, readDocument } from "./document.ts";
import { decodeText, orRefuse, readBytes } from "./files.ts";
import { isBeneath } from "./input.ts";
import { besideManifest, type Manifest } from "./manifest.ts";
import { OVERRIDE_SOURCE, overrideRefusal } from "./override_target.ts";
import type { ComponentOverride } from "./plan.ts";
import { normalizeSource } from "./source.ts";

const DESCRIPTOR: Kind = {
  noun: "the override descriptor",
  source: OVERRIDE_SOURCE,
  codes: {
    missing: "override_invalid",
    unreadable: "override_invalid",
    tooLarge: "document_limit_exceeded",
    syntax: "override_invalid",
    duplicate: "override_invalid",
  },
};

/** The override that the descriptor at `path` describes, its `source_hash` verified. */
export async function loadOverride(manifest: Manifest, path: string): Promise<ComponentOverride> {
  const within = isBeneath(manifest.document.dir, path) ? manifest.document.dir : null;
  const file = within ? besideManifest(manifest.document, path) : path;
  const document = parseDocument(readDocument(DESCRIPTOR, { path, within }, file), overrideSchema);
  const declared = decode(document, overrideSchema(), ([first]) => ["override_invalid", first]);
  const mission = "mission" in declared.target ? declared.target.mission : null;
  if (mission !== null && !manifest.missions.some(({ name }) => name === mission)) {
    throw overrideRefusal(
      "target",
      "names a mission that the manifest lacks",
      "Name one of its missions.",
    );
  }
  const [bytes, source] = orRefuse(
    () => {
      const bytes = readBytes({ path: declared.path, within: document.dir }, MAX_DOCUMENT_BYTES);
      return [bytes, normalizeSource(decodeText(bytes))] as const;
    },
    (error) =>
      overrideRefusal("path", error.message, "Name a source file beneath the descriptor's folder."),
  );
  const sourceHash = await sha256Digest(source);
  // The digest may be of the file as saved, or as it is compiled: without BOM and CRs.
  if (![sourceHash, await sha256Digest(bytes)].includes(declared.source_hash)) {
    throw overrideRefusal(
      "source_hash",
      "is not the digest of the candidate",
      "Review the candidate, then hash it again.",
    );
  }
  return {
    mission,
    componentId: declared.component_id,
    baseSourceHash: declared.base_source_hash,
    sourceHash,
    source,
    provenance: declared.provenance ?? null,
  };
}
