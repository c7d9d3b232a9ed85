export * from "./fixtures.ts";
export * from "./numbers.ts";
export * from "./records.ts";
export * from "./structures.ts";
export * from "./text.ts";
