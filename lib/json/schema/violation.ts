/** What a schema check reports. Everything in it comes from the schema, never from the value. */

import { type JsonPath, pointer } from "../syntax.ts";

/** One way in which a value breaks its schema. */
export interface Violation {
  /** Declared property names and array indices; `*` stands for a key the schema does not name. */
  readonly path: JsonPath;
  readonly keyword: string;
  /** The declared number of a numeric, length or count keyword. */
  readonly bound?: number;
  /** With `type` or `format`: what is accepted. */
  readonly types?: readonly string[];
  /** With `required`: the absent names. */
  readonly missing?: readonly string[];
  /** With `additionalProperties`: the declared names, and how many other keys there were. */
  readonly allowed?: readonly string[];
  readonly undeclared?: number;
}

/** A schema that cannot be used. `path` leads to the fault inside the schema. */
export class SchemaError extends Error {
  constructor(readonly rule: string, readonly path: JsonPath) {
    super(`${rule} at ${pointer(path) || "the root"}`);
  }
}

const MAX_NAMES = 32;
const MAX_NAME_LENGTH = 128;

function list(names: readonly string[] = []): string {
  const shown = names.slice(0, MAX_NAMES).map((name) => quote(name));
  return shown.join(", ") + (names.length > MAX_NAMES ? ", …" : "");
}

const quote = (text: string) => JSON.stringify(text.slice(0, MAX_NAME_LENGTH));

function requirement({ keyword, bound, types, missing, allowed, undeclared }: Violation): string {
  if (missing) return `is missing ${list(missing)}`;
  if (allowed) {
    const keys = `${undeclared} undeclared ${undeclared === 1 ? "key" : "keys"}`;
    return allowed.length ? `has ${keys}; allowed: ${list(allowed)}` : `has ${keys}`;
  }
  if (types) return `must have ${keyword} ${types.join(" or ")}`;
  if (keyword === "depth") return "is too deeply nested or too costly to check";
  if (keyword === "false") return "is not allowed";
  return bound === undefined ? `must satisfy ${keyword}` : `must satisfy ${keyword} ${bound}`;
}

/** One line, such as `/items/0 is missing "id"`, that a model or a terminal may be shown. */
export function describeViolation(violation: Violation): string {
  const place = violation.path.length ? quote(pointer(violation.path)).slice(1, -1) : "the value";
  return `${place} ${requirement(violation)}`;
}
