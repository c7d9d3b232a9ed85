/** Turns zod's issues into findings that quote nothing from the document. */

import * as z from "zod/mini";
import { type Json, type JsonPath, nearest, setMember, WholeFloat } from "../lib/json/mod.ts";
import type { Schema } from "./parts.ts";

type Issue = z.core.$ZodIssue;

/** One broken rule. */
export interface Violation {
  /** The JSON Schema keyword. */
  readonly keyword: string;
  /** What is wrong with the value at `path`, such as "must be at most 5". */
  readonly expected: string;
  readonly path: JsonPath;
  /** Where to point an editor: for an unknown key, at that key. */
  readonly at: JsonPath;
  readonly remedy?: string;
}

/** Decodes `value`, or says why not. */
export function validate<S extends Schema>(
  schema: S,
  value: Json,
): { readonly value: z.output<S> } | { readonly violations: readonly Violation[] } {
  const result = z.safeParse(schema, plain(value), { reportInput: true, error: knownKeys });
  if (result.success) return { value: result.data };
  const issues = result.error.issues.slice(0, 64).flatMap(likeliestBranch);
  return { violations: issues.map((issue) => violation(issue, issues)) };
}

/** Follows `path` as far as the schema owns it. Keys that the author chose become `*`. */
export function follow(schema: Schema, path: JsonPath): { safe: JsonPath; description?: string } {
  const safe: (string | number)[] = [];
  let nodes = unwrap(schema);
  for (const step of path) {
    const next = nodes.flatMap((node) => child(node, step) ?? []);
    if (next.length === 0) break;
    safe.push(nodes.some((node) => node.def.type === "record") ? "*" : step);
    nodes = next.flatMap(unwrap);
  }
  const descriptions = nodes.flatMap((node) => z.globalRegistry.get(node)?.description ?? []);
  // Branches of a union may describe one key differently.
  return { safe, description: new Set(descriptions).size === 1 ? descriptions[0] : undefined };
}

function child(schema: Schema, step: string | number): Schema | undefined {
  const def = schema.def as z.core.$ZodTypes["_zod"]["def"];
  if (def.type === "record") return typeof step === "string" ? def.valueType as Schema : undefined;
  if (def.type === "array") return typeof step === "number" ? def.element as Schema : undefined;
  if (def.type === "object" && Object.hasOwn(def.shape, step)) return def.shape[step] as Schema;
}

/** The schema and all that it wraps or chooses among. */
function unwrap(schema: Schema): Schema[] {
  const def = schema.def as { innerType?: Schema; options?: Schema[]; getter?: () => Schema };
  const inner = def.innerType ?? def.getter?.();
  return [schema, ...(inner ? [inner] : def.options ?? []).flatMap(unwrap)];
}

/** The value as zod expects it, with ordinary numbers. */
function plain(value: Json): unknown {
  if (value instanceof WholeFloat) return value.value;
  if (typeof value === "bigint") return Number(value);
  if (typeof value !== "object" || value === null) return value;
  if (Array.isArray(value)) return value.map(plain);
  const copy = {};
  // zod would drop `__proto__` from a map unchecked. With a space, every key pattern refuses it.
  for (const key in value) {
    setMember(copy, key === "__proto__" ? `${key} ` : key, plain(value[key]));
  }
  return copy;
}

/** Finished issues lose their schema, so an unknown key's issue carries the known ones as its message. */
function knownKeys(issue: z.core.$ZodRawIssue): string {
  if (issue.code !== "unrecognized_keys") return "";
  return Object.keys((issue.inst as z.ZodMiniObject).def.shape).join(" ");
}

/** For a union, the issues of the branch that the author came closest to. */
function likeliestBranch(issue: Issue): Issue[] {
  if (issue.code !== "invalid_union" || issue.errors.length === 0) return [issue];
  const faults = (branch: Issue[]) =>
    branch.reduce((sum, one) => sum + (one.code === "unrecognized_keys" ? one.keys.length : 1), 0);
  return issue.errors.toSorted((a, b) => faults(a) - faults(b))[0]
    .flatMap((inner) => likeliestBranch({ ...inner, path: [...issue.path, ...inner.path] }));
}

function violation(issue: Issue, all: readonly Issue[]): Violation {
  const path = issue.path as JsonPath;
  if (issue.code === "unrecognized_keys") {
    const known = issue.message.split(" ");
    const near = nearest(issue.keys[0], known);
    const remedy = near
      ? `Did you mean "${near}"?`
      : known.length <= 16
      ? `Remove it. The keys here are ${known.join(", ")}.`
      : undefined;
    const at = [...path, issue.keys[0]];
    return { keyword: "additionalProperties", expected: "has an unknown key", path, at, remedy };
  }
  if (issue.code === "invalid_key") {
    const expected = `has a key that ${brokenRule(issue.issues[0])[1]}`;
    return { keyword: "propertyNames, pattern", expected, path: path.slice(0, -1), at: path };
  }
  const [keyword, expected] = brokenRule(issue);
  if (keyword === "required") return { keyword, expected, path, ...misspelling(path, all) };
  if (keyword === "type" && issue.input === null) {
    return {
      keyword,
      expected,
      path,
      at: path,
      remedy: "Give a value, or leave the key out: null does not mean the default.",
    };
  }
  return { keyword, expected, path, at: path };
}

/** Points at an unknown sibling that resembles the missing key, if there is one. */
function misspelling(path: JsonPath, all: readonly Issue[]): { at: JsonPath; remedy?: string } {
  const [parent, wanted] = [path.slice(0, -1), String(path.at(-1))];
  for (const issue of all) {
    if (issue.code !== "unrecognized_keys" || `${issue.path}` !== `${parent}`) continue;
    const key = nearest(wanted, issue.keys);
    if (key) return { at: [...parent, key], remedy: `Did you mean "${wanted}"?` };
  }
  return { at: path };
}

function brokenRule(issue: Issue): [keyword: string, expected: string] {
  const oneOf = (values: readonly unknown[]): [string, string] => [
    values.length === 1 ? "const" : "enum",
    `must be ${values.map((value) => JSON.stringify(value)).join(" or ")}`,
  ];
  if (issue.code === "custom") return [issue.params!.keyword, issue.params!.expected];
  if (issue.input === undefined) return ["required", "is missing"];
  switch (issue.code) {
    case "invalid_type": {
      const type = ({ int: "integer", record: "object" })[issue.expected as string] ??
        issue.expected;
      return ["type", `must be ${/^[aio]/.test(type) ? "an" : "a"} ${type}`];
    }
    case "too_big":
      if (issue.origin === "string") {
        return ["maxLength", `must have at most ${issue.maximum} characters`];
      }
      if (issue.origin === "array") return ["maxItems", `must have at most ${issue.maximum} items`];
      return ["maximum", `must be at most ${issue.maximum}`];
    case "too_small":
      if (issue.origin === "string") return ["minLength", "must not be empty"];
      if (issue.origin === "array") return ["minItems", "must not be empty"];
      return issue.inclusive
        ? ["minimum", `must be at least ${issue.minimum}`]
        : ["exclusiveMinimum", `must be above ${issue.minimum}`];
    case "invalid_format":
      return ["pattern", `must match ${issue.pattern!.replace(/^\/|\/u?$/g, "")}`];
    case "invalid_value":
      return oneOf(issue.values);
    default: {
      // What remains is a union whose discriminator is absent or unknown.
      const { discriminator, options } = issue as { discriminator?: string; options?: unknown[] };
      const [keyword, expected] = oneOf(options!);
      const present = Object.hasOwn(issue.input as object, discriminator!);
      return present ? [keyword, expected] : ["required", `is missing; it ${expected}`];
    }
  }
}
