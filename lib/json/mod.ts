/** Strict, lossless JSON; its canonical encodings and digests; positions in text. */

export * from "./digest.ts";
export { parseJson } from "./parse.ts";
export { MAX_JSON_DEPTH } from "./scan.ts";
export * from "./shared_scan.ts";
export * from "./stringify.ts";
export * from "./syntax.ts";
export * from "./text.ts";
export * from "./value.ts";
