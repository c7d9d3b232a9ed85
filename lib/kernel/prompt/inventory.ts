/** What a model may be told about a mission: the full inventory, and its compact form. */

import type { Limits } from "../../config/limits.ts";
import {
  clip,
  compareUtf8,
  type Json,
  type JsonObject,
  parseJson,
  sortedKeys,
  stringifyJson,
} from "../../json/mod.ts";
import type { Effect, Export } from "../../lisp/mod.ts";
import type { CapabilityDescription } from "../provider_port.ts";
import { propertyDescriptions, schemaShape, valueShape } from "./shape.ts";

/** All that a mission holds, visible or not. */
export interface MissionApi {
  readonly exports: readonly Export[];
  readonly capabilities: readonly CapabilityDescription[];
  readonly data: JsonObject;
}

const LIMITS = [
  "evaluation_timeout_ms",
  "parallel_timeout_ms",
  "subordinate_source_bytes",
  "subordinate_source_checks",
  "mission_capability_calls",
  "mission_capability_calls_per_name",
  "capability_argument_bytes",
  "capability_result_bytes",
] as const;

const MAX_DOC_CHARS = 4096;
const MAX_ARGUMENT_DOC_CHARS = 300;

/** The JSON text that `kernel/mission-inventory` gives. */
export function missionInventory(api: MissionApi, limits: Limits): string {
  return stringifyJson({
    schema_version: 3,
    exports: visibleExports(api).map((each) => ({
      ref: each.ref,
      kind: each.kind,
      call: each.call,
      doc: each.doc ?? null,
      effect: effectOf(each, api) ?? "unknown",
      contract: each.contract ?? null,
    })),
    capabilities: visibleCapabilities(api).map((each) => ({
      name: each.name,
      call: toolCall(each),
      description: each.description,
      effect: each.effect,
      input_schema: schema(each.inputSchema),
      output_schema: schema(each.outputSchema),
    })),
    data: sortedKeys(api.data).map((name) => ({
      kind: "value",
      form: `data/${name}`,
      contract: valueShape(api.data[name]),
      effect: "read",
      docs: null,
    })),
    limits: Object.fromEntries(LIMITS.map((name) => [name, limits[name]])),
  });
}

/**
 * The JSON text that `kernel/mission-model-context` gives: `functions`, `constants`, `tools` and
 * `data`, each a list of `{form, shape, effect, doc}`, and the shape of the application's `result`.
 */
export function modelContext(api: MissionApi, resultSchema: string | null = null): string {
  const exports = (kind: Export["kind"]) =>
    visibleExports(api).filter((each) => each.kind === kind).map((each) => ({
      form: each.call,
      shape: each.contract ? `: ${oneLine(each.contract)}` : null,
      effect: effectOf(each, api) ?? null,
      doc: documentation([oneLine(each.doc ?? "")]),
    }));
  return stringifyJson({
    functions: exports("function"),
    constants: exports("constant"),
    tools: visibleCapabilities(api).map((each) => ({
      form: toolCall(each),
      shape: each.outputSchema && `-> ${schemaShape(schema(each.outputSchema))}`,
      effect: each.effect,
      doc: documentation([
        oneLine(each.description ?? ""),
        ...propertyDescriptions(schema(each.inputSchema)).map(([name, text]) =>
          clip(oneLine(`${name}: ${text}`), MAX_ARGUMENT_DOC_CHARS)
        ),
      ]),
    })),
    data: sortedKeys(api.data).map((name) => ({
      form: `data/${name}`,
      shape: valueShape(api.data[name]),
    })),
    // A contract's literals may be the very answers that the model is meant to work out.
    result: resultSchema && schemaShape(schema(resultSchema), { literals: false }),
  });
}

const schema = (text: string | null): Json => text === null ? null : parseJson(text);
const oneLine = (text: string) => text.trim().replace(/\s+/g, " ");

function documentation(lines: string[]): string | null {
  return clip(lines.filter(Boolean).join("\n"), MAX_DOC_CHARS) || null;
}

function visibleExports(api: MissionApi): Export[] {
  return api.exports.filter((each) => each.visibility === "prompt");
}

function visibleCapabilities(api: MissionApi): CapabilityDescription[] {
  return api.capabilities.filter((each) => each.modelVisible)
    .sort((a, b) => compareUtf8(a.name, b.name));
}

function toolCall({ name, inputSchema }: CapabilityDescription): string {
  return `(tool/${name} ${inputSchema ? schemaShape(schema(inputSchema)) : ":map"})`;
}

/** The strongest effect that an export declares or reaches. A pure one has none. */
function effectOf(source: Export, { capabilities }: MissionApi): Effect | undefined {
  const effects = [
    ...source.reachedEffects,
    // A tool that no provider offers is one of the kernel's own, and those only read.
    ...source.tools.map((tool) => capabilities.find(({ name }) => name === tool)?.effect ?? "read"),
  ];
  return (["write", "unknown", "read"] as const).find((effect) => effects.includes(effect));
}
