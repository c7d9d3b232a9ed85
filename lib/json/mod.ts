/** Strict, lossless JSON; its canonical encodings and digests; positions in text. */

export * from "./digest.ts";
export * from "./parse.ts";
export * from "./stringify.ts";
export * from "./syntax.ts";
export * from "./text.ts";
export * from "./value.ts";
