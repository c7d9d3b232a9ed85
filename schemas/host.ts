/** The structure of `ptc-host.json`. */

import * as z from "zod/mini";
import { llmKeys, replayKeys } from "./llm.ts";
import { mcpKeys, VARIABLE } from "./mcp.ts";
import {
  doc,
  integer,
  type LimitBounds,
  limits,
  map,
  matching,
  NAME,
  name,
  optional,
  preset,
  rule,
  schemaReference,
  section,
  set,
  settings,
  text,
} from "./parts.ts";

function credential() {
  return doc(
    "A secret's source: exactly one of env, file and literal.",
    z.union([
      z.strictObject({ env: doc("The name of an environment variable.", matching(VARIABLE)) }),
      z.strictObject({
        file: doc("A file beneath this document's folder, or an absolute path.", text(4096)),
      }),
      z.strictObject({
        literal: doc("The secret itself. Keep it out of version control.", text(65_536)),
      }),
    ]),
  );
}

function installation() {
  const installation_revision = doc(
    "A public label. Change it whenever the installation changes.",
    name(),
  );
  const dataClass = z.enum(["normal", "private_inspection"]);
  const common = {
    installation_revision,
    data_class: preset("The class of data that it brings to a run.", dataClass, "normal"),
    accepts_data: preset("The classes of run that it may join.", set(dataClass, 1, 2), ["normal"]),
  };
  const snapshot = {
    installation_revision,
    directory: doc("The folder to capture, relative to the host document.", text(4096)),
  };
  const snapshotCeilings = (bytes: number) => ({
    max_source_bytes: preset("All captured files together.", integer(1, bytes), bytes),
    max_result_bytes: preset("One result.", integer(158, 1_048_576), 1_048_576),
  });
  return z.discriminatedUnion("source", [
    z.strictObject({ source: z.literal("llm"), ...common, ...llmKeys() }).check(
      rule<{ model: string; credential?: string }>(
        "required",
        "is missing",
        (llm) => llm.credential !== undefined || /^(ollama|openai-compat):/.test(llm.model),
        ["credential"],
      ),
    ),
    z.strictObject({ source: z.literal("llm_replay"), ...common, ...replayKeys() }),
    z.strictObject({ source: z.literal("mcp"), ...common, ...mcpKeys() }),
    z.strictObject({
      source: z.enum(["ptc_trace_snapshot", "ptc_private_trace_snapshot"]),
      ...snapshot,
      ceilings: settings(
        "Bounds of the capture.",
        () => z.strictObject(snapshotCeilings(8_000_000)),
      ),
    }),
    z.strictObject({
      source: z.literal("ptc_inspection_snapshot"),
      ...snapshot,
      ceilings: settings("Bounds of the capture.", () =>
        z.strictObject({
          max_files: preset("Files in the folder.", integer(1, 1024), 1024),
          ...snapshotCeilings(64_000_000),
        })),
    }),
  ]);
}

export function hostSchema(limitRows: readonly LimitBounds[]) {
  return doc(
    "The operator's document: which models, tools, credentials and ceilings exist.",
    z.strictObject({
      $schema: schemaReference(),
      credentials: section(
        "Secrets, by the names that installations use.",
        () => map(NAME, credential(), 0, 128),
      ),
      install: doc(
        "Providers, by the aliases that manifests select. It may be empty.",
        map(NAME, z.lazy(installation), 0, 128),
      ),
      limits: section("Ceilings on what a manifest may ask for.", () => limits(limitRows)),
      runtime: section("Replacements for parts of ptc.", () =>
        z.strictObject({
          stdio_launcher: optional(
            "The absolute path of another launcher for stdio servers.",
            text(4096).check(z.regex(/^\//)),
          ),
        })),
    }),
  );
}

export type HostDocument = z.output<ReturnType<typeof hostSchema>>;
