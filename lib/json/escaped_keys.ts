/**
 * V8's `JSON.parse` can mistake a key that has an escape for one with a backslash that it has seen in
 * an object of the same shape: after `{"a":1,"\\":2}` it reads `{"a":1,"\n":2}` as the same.
 */

import { type Node, parseTree } from "jsonc-parser";
import type { Json } from "./value.ts";

function hasBackslashKey(value: Json): boolean {
  if (typeof value !== "object" || value === null) return false;
  if (Array.isArray(value)) return value.some(hasBackslashKey);
  return Object.entries(value).some(([key, item]) => key.includes("\\") || hasBackslashKey(item));
}

/**
 * `JSON.parse` for a text in which a key may have an escape. Only a doubtful result is read again.
 * `number` replaces each number, given its value and its text.
 */
export function parseEscapedKeys(
  text: string,
  number?: (value: number, source: string) => unknown,
): unknown {
  function valueOf({ type, value, offset, length, children = [] }: Node): unknown {
    if (type === "array") return children.map(valueOf);
    if (type === "number" && number) return number(value, text.slice(offset, offset + length));
    if (type !== "object") return value;
    return Object.fromEntries(children.map(({ children }) => children!.map(valueOf)));
  }
  const value = JSON.parse(
    text,
    number &&
      ((_, item, context?: { source: string }) =>
        typeof item === "number" ? number(item, context!.source) : item),
  );
  return text.includes("\\") && hasBackslashKey(value) ? valueOf(parseTree(text)!) : value;
}
