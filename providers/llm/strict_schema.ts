/**
 * Reduces a response schema to OpenAI's strict subset. The answer is validated against the whole.
 */

import { isJsonObject, type Json, type JsonObject } from "../../lib/json/value.ts";

const KEPT = `type enum const description title required additionalProperties $ref minimum maximum
  exclusiveMinimum exclusiveMaximum multipleOf minItems maxItems`.split(/\s+/);
/** Dropping one of these would change the answer's shape, not only loosen a bound. */
const SHAPING = "allOf not if prefixItems patternProperties dependentSchemas dependencies".split(
  " ",
);

/** Strict mode needs every schema typed, and every object closed with all of its keys required. */
function fits(schema: Json | undefined): schema is JsonObject {
  if (!isJsonObject(schema) || SHAPING.some((keyword) => keyword in schema)) return false;
  const types = [schema.type ?? []].flat();
  if (!types.length && !schema.$ref && !schema.anyOf && !schema.oneOf) return false;
  if (types.includes("array") && !schema.items) return false;
  const { properties, required, additionalProperties } = schema;
  const closed = additionalProperties === false && isJsonObject(properties) &&
    Array.isArray(required) && Object.keys(properties).every((name) => required.includes(name));
  return (closed || !types.includes("object")) && children(schema).every(fits);
}

const NAMED = ["properties", "$defs", "definitions"];

function children(schema: JsonObject): Json[] {
  const groups = [...NAMED, "anyOf", "oneOf"].flatMap((key) => Object.values(schema[key] ?? {}));
  return schema.items ? [...groups, schema.items] : groups;
}

function reduce(schema: JsonObject): JsonObject {
  if (schema.$ref) return { $ref: schema.$ref };
  const reduced: JsonObject = {};
  const dropped: JsonObject[] = [];
  for (const [key, value] of Object.entries(schema)) {
    if (KEPT.includes(key)) reduced[key] = value;
    else if (key === "items") reduced.items = reduce(value as JsonObject);
    else if (key === "anyOf" || key === "oneOf") {
      reduced.anyOf = (value as JsonObject[]).map(reduce);
    } else if (NAMED.includes(key)) {
      const entries = Object.entries(value as Record<string, JsonObject>);
      reduced[key] = Object.fromEntries(entries.map(([name, item]) => [name, reduce(item)]));
    } else if (!key.startsWith("$")) dropped.push({ [key]: value });
  }
  if (!dropped.length) return reduced;
  // The model still has to meet what the vendor will not enforce.
  const note = JSON.stringify(Object.assign({}, ...dropped));
  return { ...reduced, description: `${reduced.description ?? ""} ${note}`.trim() };
}

/** The schema for strict mode, or null when strict mode cannot express its shape. */
export function strictSchema(schema: JsonObject): JsonObject | null {
  return schema.type === "object" && !schema.anyOf && !schema.oneOf && fits(schema)
    ? reduce(schema)
    : null;
}
