/** Pages of a selection: bounded by count and by size, and continued by a cursor. */

import {
  canonicalJson,
  type Json,
  type JsonObject,
  nearest,
  sha256Hex,
  stringifyJson,
  utf8Length,
} from "../json/mod.ts";
import { EvidenceError } from "./error.ts";

export type Page = JsonObject & {
  items: JsonObject[];
  next_cursor: string | null;
  truncated: boolean;
  /** How many of the selected items follow this page. */
  omitted_count: number;
  snapshot_hash: string;
};

export interface PageRequest<Item> {
  readonly selected: readonly Item[];
  /** Called on the page's items in order. */
  readonly present: (item: Item) => JsonObject;
  /** All that chose the items. A cursor serves no other query. */
  readonly query: JsonObject;
  readonly limit: Json | undefined;
  readonly cursor: Json | undefined;
  /** More members for the page. */
  readonly extra: JsonObject;
  readonly snapshotHash: string;
  readonly maxBytes: number;
}

const DEFAULT_LIMIT = 100;
export const MAX_LIMIT = 1000;

export function invalidQuery(message: string): EvidenceError {
  return new EvidenceError("invalid_query", message);
}

/** Refuses `name` unless it is among `known`. */
export function checkChoice(what: string, name: Json, known: readonly string[]): void {
  if (known.includes(name as string)) return;
  const near = typeof name === "string" && name.length < 64 && nearest(name, known);
  throw invalidQuery(`${what} one of ${known.join(", ")}${near ? `; did you mean ${near}?` : ""}`);
}

/** How many bytes `value` takes as JSON. */
export function sizeOf(value: Json): number {
  return utf8Length(stringifyJson(value));
}

/** The longest run of items from the cursor on that fits. Throws an `EvidenceError`. */
export async function paginate<Item>(request: PageRequest<Item>): Promise<Page> {
  const { selected, snapshotHash, maxBytes } = request;
  const limit = request.limit ?? DEFAULT_LIMIT;
  if (typeof limit !== "number" || !Number.isInteger(limit) || limit < 1 || limit > MAX_LIMIT) {
    throw invalidQuery(`limit must be an integer from 1 to ${MAX_LIMIT}`);
  }
  const source = snapshotHash.slice(-16);
  const query = (await sha256Hex(canonicalJson(request.query))).slice(-16);
  const start = startOf(request.cursor ?? null, source, query, selected.length);
  const frame = (end: number): Page => ({
    ...request.extra,
    items: [],
    next_cursor: end < selected.length ? `${source}.${query}.${end}` : null,
    truncated: end < selected.length,
    omitted_count: selected.length - end,
    snapshot_hash: snapshotHash,
  });
  const items: JsonObject[] = [];
  const sizes = [0];
  for (const item of selected.slice(start, start + limit)) {
    if (sizes.at(-1)! > maxBytes) break;
    items.push(request.present(item));
    sizes.push(sizes.at(-1)! + sizeOf(items.at(-1)!) + (items.length > 1 ? 1 : 0));
  }
  const least = Math.min(1, items.length);
  for (let count = items.length; count >= least; count--) {
    const page = frame(start + count);
    if (sizeOf(page) + sizes[count] <= maxBytes) return { ...page, items: items.slice(0, count) };
  }
  const { next_cursor } = frame(start + least);
  const skip = next_cursor ? `; the cursor ${next_cursor} goes on after this item` : "";
  const message = `not even ${least ? "one item" : "an empty page"} fits in ${maxBytes} bytes`;
  throw new EvidenceError("result_limit_exceeded", message + skip);
}

function startOf(cursor: Json, source: string, query: string, length: number): number {
  if (cursor === null) return 0;
  const parts = typeof cursor === "string" && /^(\w{16})\.(\w{16})\.(\d+)$/.exec(cursor);
  if (parts && parts[1] !== source) {
    throw new EvidenceError("source_changed", "the cursor is from another capture; start again");
  }
  if (parts && parts[2] === query && Number(parts[3]) < length) return Number(parts[3]);
  throw invalidQuery("cursor must be the next_cursor of a page of the same query");
}
