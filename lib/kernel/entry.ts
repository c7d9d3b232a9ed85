/** What the workflow's entry says of itself, for callers of an application without contracts. */

import type { JsonObject } from "../json/mod.ts";
import { parseSignature, type Primitive, type Type } from "../lisp/components/signature.ts";
import type { Compiled } from "./compile.ts";

export interface EntryDescription {
  /** Its docstring. */
  readonly doc: string | null;
  /** The input that its `:signature` declares, as the text of a JSON Schema. */
  readonly input: string | null;
}

const JSON_TYPES: Partial<Record<Primitive, string>> = {
  string: "string",
  int: "integer",
  float: "number",
  bool: "boolean",
  map: "object",
};

export function describeEntry({ application, workflow }: Compiled): EntryDescription {
  const { doc = null, contract } = workflow.bundle.find(application.entry)!;
  const type = contract === undefined ? undefined : parseSignature(contract).params[0]?.type;
  if (type?.kind !== "fields") return { doc, input: null };
  return { doc, input: JSON.stringify({ ...schemaOf(type), type: "object" }) };
}

function schemaOf(type: Type): JsonObject {
  const typed = (name: string) => ({ type: type.optional ? [name, "null"] : name });
  if (type.kind === "list") return { ...typed("array"), items: schemaOf(type.item) };
  if (type.kind !== "fields") {
    const name = JSON_TYPES[type.kind];
    return name ? typed(name) : {};
  }
  return {
    ...typed("object"),
    properties: Object.fromEntries(type.fields.map(({ name, type }) => [name, schemaOf(type)])),
    required: type.fields.filter(({ type }) => !type.optional).map(({ name }) => name),
  };
}
