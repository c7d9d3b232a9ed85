/** PTC-Lisp: compiles components and programs to JavaScript and runs them within limits. */

export * from "./api.ts";
export * from "./core.ts";
export { compileBundle } from "./components/bundle.ts";
export { shareThread } from "./runtime/evaluation.ts";
export { Program } from "./values/program.ts";
export { toJson, toolArguments } from "./values/to_json.ts";
export { retainedSize } from "./values/size.ts";
