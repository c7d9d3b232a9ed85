/** Programs of the kinds that models write, each made without sight of the evaluator or its times. */

export * from "./activity.ts";
export * from "./algorithms.ts";
export * from "./analytics.ts";
export * from "./documents.ts";
export * from "./events.ts";
export * from "./formats.ts";
export * from "./listings.ts";
export * from "./operations.ts";
export * from "./prose.ts";
export * from "./rules.ts";
export * from "./shapes.ts";
export * from "./tables.ts";
