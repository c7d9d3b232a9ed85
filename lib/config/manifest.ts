/** Loads a manifest and the files that it names, apart from its input. */

import { type ManifestDocument, manifestSchema } from "../../schemas/manifest.ts";
import { type JsonObject, type JsonPath, stringifyJson } from "../json/mod.ts";
import { type DiagnosticParts, PtcError } from "./diagnostic.ts";
import {
  decode,
  type Document,
  type DocumentText,
  faultAt,
  fileFault,
  type Kind,
  MAX_DOCUMENT_BYTES,
  parseDocument,
  REFERENCE_CODES,
} from "./document.ts";
import { decodeText, folderOf, joinPath, orRefuse, readBytes } from "./files.ts";
import { effectiveLimits, type LimitName, type Limits, manifestLimitRows } from "./limits.ts";
import type { Component, LocalComponent, Mission } from "./plan.ts";
import { losesBytes, normalizeSource } from "./source.ts";

/** All the source files of one application together, in characters. */
const MAX_SOURCE_TOTAL = 16_000_000;

export const MANIFEST: Kind = {
  noun: "the manifest",
  source: { kind: "application", name: "ptc.json" },
  codes: {
    ...REFERENCE_CODES,
    missing: "application_not_found",
    unreadable: "application_unavailable",
  },
};

export interface Manifest {
  readonly document: Document;
  readonly declared: ManifestDocument;
  readonly components: readonly Component[];
  readonly missions: readonly Mission[];
}

function schema() {
  return manifestSchema(manifestLimitRows);
}

/** Parses a manifest's text. */
export function parseManifest(document: DocumentText): Document {
  return parseDocument(document, schema);
}

/** The path of a file that the manifest names, as the user would write it. */
export function besideManifest(document: DocumentText, path: string): string {
  return joinPath(folderOf(document.file), path);
}

/** Checks the manifest, and reads its components. */
export function loadManifest(document: Document): Manifest {
  const declared = decode(document, schema(), ([first]) => [
    first.keyword === "required" ? "required_property_missing" : "schema_violation",
    first,
  ]);
  const read = componentReader(document);
  const components = declared.workflow.components.map(read);
  const selected = declared.providers?.mission?.map(({ name }) => name) ?? [];
  // Data comes from the parsed text, where numbers are still exact.
  const written = (document.value as JsonObject).missions as Record<string, JsonObject>;
  const missions = Object.keys(declared.missions ?? {}).sort().map((name): Mission => {
    const { components = [], providers = [] } = declared.missions![name];
    if (providers.some((alias) => !selected.includes(alias))) {
      throw new PtcError("schema_violation", {
        ...fault(
          document,
          ["missions", name, "providers"],
          "names a provider that is not selected",
        ),
        remedy: 'Add {"name": ALIAS} under providers.mission.',
      });
    }
    const data = stringifyJson(written[name].data ?? {});
    return { name, components: components.map(read), data, providers };
  });
  return { document, declared, components, missions };
}

/** For a command, whose run reference names the trace: the manifest may not fix another id. */
export function refuseFixedIds({ document, declared }: Manifest): void {
  for (const key of ["run_id", "trace_id"] as const) {
    if (declared.events?.[key] === undefined) continue;
    const parts = fault(document, ["events", key], "fixes an id that the command must choose");
    throw new PtcError("event_identity_conflict", parts);
  }
}

/** The limits of a run, once every request is known to be within its ceiling. */
export function grantLimits({ document, declared }: Manifest, installed: Limits): Limits {
  for (const [name, value] of Object.entries(declared.limits ?? {})) {
    const ceiling = installed[name as LimitName];
    if (ceiling === null) {
      throw new PtcError("limit_unavailable", {
        ...fault(document, ["limits", name], "sets a limit that the host has not turned on"),
        remedy: `Set limits.${name} in the host document, or remove it here.`,
      });
    }
    if (value! > ceiling) {
      throw new PtcError("installed_limit_exceeded", {
        ...fault(
          document,
          ["limits", name],
          `asks for ${value}, above the host's ceiling of ${ceiling}`,
        ),
        remedy: `Lower it, or raise limits.${name} in the host document (ptc-host.json).`,
      });
    }
  }
  return effectiveLimits(declared.limits, installed);
}

function fault(document: Document, path: JsonPath, expected: string): DiagnosticParts {
  return faultAt(document, schema(), path, expected);
}

function componentReader(document: Document) {
  type Text = Pick<LocalComponent, "source" | "saved">;
  const sources = new Map<string, Text>();
  let total = 0;
  const readSource = (path: string): Text => {
    const kind: Kind = {
      noun: "a component's source",
      source: { kind: "component", name: path },
      codes: { ...REFERENCE_CODES, syntax: "syntax_invalid" },
    };
    return orRefuse(() => {
      const saved = readBytes({ path, within: document.dir }, MAX_DOCUMENT_BYTES);
      return { source: normalizeSource(decodeText(saved)), ...losesBytes(saved) && { saved } };
    }, (error) => fileFault(kind, besideManifest(document, path), error));
  };
  return (component: ManifestDocument["workflow"]["components"][number]): Component => {
    if ("library" in component) return component;
    const { id, path, dependencies = [] } = component;
    const text = sources.get(path) ?? readSource(path);
    sources.set(path, text);
    if ((total += text.source.length) > MAX_SOURCE_TOTAL) {
      throw new PtcError("document_limit_exceeded", {
        message: `the components hold more than ${MAX_SOURCE_TOTAL} characters together`,
        source: MANIFEST.source,
        file: document.file,
      });
    }
    return { id, file: path, ...text, dependencies };
  };
}
