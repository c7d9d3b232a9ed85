/** The values that MCP 2026-07-28 repeats in HTTP headers, for gateways to route by. */

import { isJsonObject, type Json, member, WholeFloat } from "../../lib/json/mod.ts";
import { malformed } from "./protocol.ts";

/** The path to an argument, by the name of the header that repeats it. */
export type Mirrors = ReadonlyMap<string, readonly string[]>;

const KEYWORD = "x-mcp-header";
const TOKEN = /^[\w!#$%&'*+.^`|~-]+$/;
const PRIMITIVES: readonly Json[] = ["string", "integer", "boolean"];
/** Keywords whose values are data, and keywords whose keys are names; neither holds annotations. */
const DATA = ["const", "default", "enum", "examples"];
const NAMED = ["properties", "patternProperties", "dependentSchemas", "$defs", "definitions"];

/** The `x-mcp-header` annotations of an input schema. Throws when one breaks the protocol's rules. */
export function mirrorsOf(inputSchema: Json): Mirrors {
  const mirrors = new Map<string, readonly string[]>();
  /** `path` is null once the way from the root has left `properties`. */
  function visit(schema: Json, path: string[] | null): void {
    if (Array.isArray(schema)) return schema.forEach((item) => visit(item, null));
    if (!isJsonObject(schema)) return;
    for (const [key, value] of Object.entries(schema)) {
      if (key === KEYWORD) {
        const header = `mcp-param-${value}`.toLowerCase();
        const valid = typeof value === "string" && TOKEN.test(value) && !mirrors.has(header);
        if (!valid || !path?.length || !PRIMITIVES.includes(schema.type)) {
          throw malformed(`defines a mapped tool with an invalid ${KEYWORD}`);
        }
        mirrors.set(header, path);
      } else if (NAMED.includes(key) && isJsonObject(value)) {
        for (const [name, child] of Object.entries(value)) {
          visit(child, path && key === "properties" ? [...path, name] : null);
        }
      } else if (!DATA.includes(key)) visit(value, null);
    }
  }
  visit(inputSchema, []);
  return mirrors;
}

/** The headers for one call of the tool `name`. */
export function mirroredHeaders(
  name: string,
  mirrors: Mirrors,
  args: Json,
): Record<string, string> {
  const headers: Record<string, string> = { "mcp-name": headerValue(name) };
  for (const [header, path] of mirrors) {
    const found = path.reduce((at, key) => isJsonObject(at) ? member(at, key) ?? null : null, args);
    const value = found instanceof WholeFloat ? found.value : found;
    if (typeof value !== "object") headers[header] = headerValue(String(value));
  }
  return headers;
}

function headerValue(text: string): string {
  const plain = /^[!-~]([ -~]*[!-~])?$/.test(text) && !/^=\?base64\?.*\?=$/.test(text);
  return plain ? text : `=?base64?${new TextEncoder().encode(text).toBase64()}?=`;
}
