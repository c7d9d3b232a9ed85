/** How a model is shown a program's value. */

import { clip } from "../../json/mod.ts";
import {
  Allowance,
  isMap,
  isVector,
  keywordMap,
  mapEntries,
  preview,
  type Value,
  vectorItems,
  vectorSlice,
} from "../../lisp/core.ts";

const SAMPLED_ITEMS = 3;
const SAMPLED_ENTRIES = 64;
const SAMPLED_MAPS = 64;
const MAX_DEPTH = 6;
/** With less room than this, the value itself says more than its keys. */
const MIN_CHARS_FOR_KEYS = 200;

/**
 * `{:text :truncated?}`, the text in at most `chars` characters. A value that does not fit is
 * followed by a sample of its maps' keys, which the next program needs in order to select from it.
 */
export function previewValue(value: Value, chars: number): Value {
  const { text, truncated } = previewText(value, chars);
  return keywordMap({ text, "truncated?": truncated });
}

/** The same preview, for a person. */
export function previewText(value: Value, chars: number): { text: string; truncated: boolean } {
  let { text, truncated } = preview(value, chars);
  const wantsKeys = truncated && chars >= MIN_CHARS_FOR_KEYS;
  const keys = wantsKeys ? new Allowance().run(() => sampleKeys(value)) : undefined;
  if (keys?.length) {
    const line = clip(`\nsampled keys: ${keys.join(" ")}`, chars >> 2);
    text = preview(value, chars - line.length).text + line;
  }
  return { text, truncated };
}

/** Printed keys, outermost first. */
function sampleKeys(value: Value): string[] {
  const keys = new Set<string>();
  let level = [value];
  for (let depth = 0; depth < MAX_DEPTH; depth++) {
    level = level.slice(0, SAMPLED_MAPS).flatMap((each) => {
      if (isVector(each)) return vectorItems(vectorSlice(each, 0, SAMPLED_ITEMS));
      const entries = isMap(each) ? mapEntries(each).slice(0, SAMPLED_ENTRIES) : [];
      for (const [key] of entries) keys.add(preview(key, 40).text);
      return entries.map(([, item]) => item);
    });
  }
  return [...keys];
}
