import { utf8Length } from "../json/mod.ts";

const MAX_PRINTS = 128;
const MAX_PRINT_BYTES = 65_536;

/** The first of an evaluation's printed lines, within a count and a size as JSON. */
export function boundedPrints(prints: readonly string[]): string[] {
  let bytes = 1;
  return prints.slice(0, MAX_PRINTS)
    .filter((line) => (bytes += utf8Length(JSON.stringify(line)) + 1) <= MAX_PRINT_BYTES);
}
