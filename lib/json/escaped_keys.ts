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

function valueOf({ type, value, children = [] }: Node): Json {
  if (type === "array") return children.map(valueOf);
  if (type !== "object") return value;
  return Object.fromEntries(children.map(({ children }) => children!.map(valueOf)));
}

/** `JSON.parse` for a text in which a key has an escape. Only a doubtful result is read again. */
export function parseEscapedKeys(text: string): Json {
  const value = JSON.parse(text);
  return hasBackslashKey(value) ? valueOf(parseTree(text)!) : value;
}
