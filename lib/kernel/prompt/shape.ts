/** Compact shapes for prompts, such as `{"path" :string, "head"? :int(minimum 1)}`. */

import {
  clip,
  isJsonObject,
  type Json,
  type JsonObject,
  member,
  setMember,
  stringifyJson,
} from "../../json/mod.ts";

const MAX_CHARS = 2000;
const MAX_DEPTH = 8;
const MAX_NODES = 2000;
const MAX_CHOICES = 32;
const MAX_LITERAL_CHARS = 80;
/** A data object with more keys than this is taken for a dictionary, whose keys are data. */
const MAX_RECORD_KEYS = 48;
const SAMPLED_ITEMS = 100;

const TYPES: Record<string, string> = {
  string: ":string",
  integer: ":int",
  number: ":float",
  boolean: ":bool",
  null: "nil",
};
const BOUNDS: Record<string, readonly string[]> = {
  string: ["format", "pattern", "minLength", "maxLength"],
  number: ["minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf"],
  array: ["minItems", "maxItems"],
};

interface Walk {
  readonly root: Json;
  /** Whether `enum`, `const` and `default` values may be shown. */
  readonly literals: boolean;
  nodes: number;
}

/** The shape that a JSON Schema accepts, in about 2,000 characters: deep parts give way first. */
export function schemaShape(schema: Json, { literals = true } = {}): string {
  for (let depth = MAX_DEPTH;; depth--) {
    const walk = { root: schema, literals, nodes: 0 };
    const text = shape(schema, walk, depth, ["#"]);
    if (depth === 1 || (text.length <= MAX_CHARS && walk.nodes <= MAX_NODES)) {
      return clip(text, MAX_CHARS);
    }
  }
}

/** The types in a value, and the keys of its records; never a value. */
export function valueShape(value: Json): string {
  return schemaShape(infer([value], MAX_DEPTH));
}

/** The described top-level properties of a schema, as `[name, description]`. */
export function propertyDescriptions(schema: Json): [string, string][] {
  const walk = { root: schema, literals: true, nodes: 0 };
  return Object.entries(object(flatten(schema, walk, []).properties)).flatMap(([name, child]) => {
    const { description } = flatten(child, walk, []);
    return typeof description === "string" ? [[name, description]] : [];
  });
}

const object = (value?: Json): JsonObject => isJsonObject(value) ? value : {};
const array = (value?: Json): Json[] => Array.isArray(value) ? value : [];
const literal = (value: Json) =>
  value === null ? "nil" : clip(stringifyJson(value), MAX_LITERAL_CHARS);

function resolve(root: Json, ref: string): Json | undefined {
  if (!/^#(\/|$)/.test(ref)) return undefined;
  return ref.split("/").slice(1).reduce<Json | undefined>((node, step) => {
    const key = step.replaceAll("~1", "/").replaceAll("~0", "~");
    return Array.isArray(node) ? node[Number(key)] : member(object(node), key);
  }, root);
}

/** One schema with its `$ref` and `allOf` merged in. Adds the references it follows to `open`. */
function flatten(schema: Json, walk: Walk, open: string[]): JsonObject {
  const { $ref, allOf, ...own } = object(schema);
  if (++walk.nodes > MAX_NODES) return { type: own.type ?? [] };
  const parts = [...array(allOf)];
  if (typeof $ref === "string") {
    const target = resolve(walk.root, $ref) ?? {};
    parts.push(open.includes($ref) ? { type: object(target).type ?? [] } : target);
    open.push($ref);
  }
  return parts.map((part) => flatten(part, walk, open)).reduce(merge, own);
}

function merge(first: JsonObject, second: JsonObject): JsonObject {
  return {
    ...second,
    ...first,
    properties: { ...object(second.properties), ...object(first.properties) },
    required: [...array(first.required), ...array(second.required)],
  };
}

function union(choices: string[]): string {
  const distinct = [...new Set(choices)];
  if (distinct.length < 2) return distinct[0] ?? ":any";
  const more = distinct.length > MAX_CHOICES ? ["…"] : [];
  return `(${[...distinct.slice(0, MAX_CHOICES), ...more].join(" | ")})`;
}

function shape(source: Json, walk: Walk, depth: number, enclosing: string[]): string {
  const open = [...enclosing];
  const { anyOf, oneOf, ...schema } = flatten(source, walk, open);
  const branches = array(anyOf ?? oneOf);
  if (branches.length > 0) {
    return union(branches.map((branch) => {
      const followed = [...open];
      return shape(merge(flatten(branch, walk, followed), schema), walk, depth, followed);
    }));
  }
  const values = "const" in schema ? [schema.const] : array(schema.enum);
  if (walk.literals && values.length > 0) return union(values.map(literal));
  const child = (inner: Json) => shape(inner, walk, depth - 1, open);
  return union(
    typesOf(schema).map((type) => {
      if (type === "object") return depth > 0 ? record(schema, child) : ":map";
      const base = type !== "array"
        ? member(TYPES, type) ?? ":any"
        : depth > 0
        ? list(schema, child)
        : "[:any]";
      return base + constraints(schema, type, walk.literals);
    }),
  );
}

function typesOf(schema: JsonObject): string[] {
  if (schema.type !== undefined) return [schema.type].flat().map(String);
  if (Object.keys(object(schema.properties)).length > 0) return ["object"];
  return schema.items ? ["array"] : [];
}

function record(schema: JsonObject, child: (schema: Json) => string): string {
  const required = new Set(array(schema.required));
  const fields = Object.entries(object(schema.properties))
    // A model must see what it has to send, even when the rest is cut off.
    .sort(([a], [b]) => Number(required.has(b)) - Number(required.has(a)))
    .map(([name, inner]) => `${literal(name)}${required.has(name) ? "" : "?"} ${child(inner)}`);
  const rest = schema.additionalProperties;
  if (Object.keys(object(rest)).length > 0) fields.push(`:string ${child(rest)}`);
  return fields.length > 0 || rest === false ? `{${fields.join(", ")}}` : ":map";
}

function list(schema: JsonObject, child: (schema: Json) => string): string {
  const tuple = array(schema.prefixItems ?? schema.items);
  return `[${(tuple.length > 0 ? tuple : [schema.items ?? {}]).map(child).join(", ")}]`;
}

function constraints(schema: JsonObject, type: string, literals: boolean): string {
  const keywords = member(BOUNDS, type === "integer" ? "number" : type) ?? [];
  const shown = [...keywords, ...(literals && type !== "null" ? ["default"] : [])]
    // Schema generators give every integer the bounds of a safe one, which says nothing.
    .filter((key) => key in schema && !/^-?9007199254740991$/.test(literal(schema[key])))
    .map((key) => `${key} ${literal(schema[key])}`);
  return shown.length > 0 ? `(${shown.join(", ")})` : "";
}

function typeOf(value: Json): string {
  if (value === null) return "null";
  if (Array.isArray(value)) return "array";
  if (isJsonObject(value)) return "object";
  if (typeof value === "bigint" || Number.isSafeInteger(value)) return "integer";
  return typeof value === "object" ? "number" : typeof value;
}

/** A schema that fits a sample of `values`. */
function infer(values: Json[], depth: number): JsonObject {
  const sample = values.slice(0, SAMPLED_ITEMS);
  const types = new Set(sample.map(typeOf));
  if (types.has("number")) types.delete("integer");
  const type = [...types].sort();
  if (depth === 0 || type.length === 0) return { type };
  const items = sample.flatMap((value) => array(value).slice(0, SAMPLED_ITEMS));
  const objects = sample.filter(isJsonObject);
  const schema = { type, items: infer(items, depth - 1) };
  const keys = [...new Set(objects.flatMap((each) => Object.keys(each)))].sort();
  if (
    keys.length > MAX_RECORD_KEYS || !keys.every((key) => /^[\p{L}_][\p{L}_ -]*\d?$/u.test(key))
  ) {
    const members = objects.flatMap((each) => Object.values(each).slice(0, SAMPLED_ITEMS));
    return { ...schema, additionalProperties: infer(members, depth - 1) };
  }
  const properties: JsonObject = {};
  const holders = (key: string) => objects.filter((each) => Object.hasOwn(each, key));
  for (const key of keys) {
    setMember(properties, key, infer(holders(key).map((each) => each[key]), depth - 1));
  }
  const required = keys.filter((key) => holders(key).length === objects.length);
  return { ...schema, properties, required };
}
