/** The kernel: compiles an application once, then runs it any number of times within its limits. */

export { compile, type Compiled, summarize } from "./compile.ts";
export { readInput, type RunInput } from "./input.ts";
export type * from "./outcome.ts";
export type * from "./provider_port.ts";
export { run } from "./workflow.ts";
