/** Everything that a builtin is written with. */

export { float, integer, isSafe, WholeFloat } from "../json/value.ts";
export * from "./values/types.ts";
export * from "./values/kinds.ts";
export { Keyword, keyword } from "./values/keyword.ts";
export * from "./values/vector.ts";
export * from "./values/map.ts";
export { Dict } from "./values/dict.ts";
export * from "./values/map_builder.ts";
export type { Comparator } from "./values/key_table.ts";
export * from "./values/set.ts";
export * from "./values/seq.ts";
export { graphemes } from "./values/graphemes.ts";
export * from "./values/positions.ts";
export * from "./values/text_builder.ts";
export * from "./values/equality.ts";
export * from "./values/compare.ts";
export * from "./values/print.ts";
export * from "./runtime/errors.ts";
export {
  Allowance,
  charge,
  chargeItems,
  chargeJoined,
  chargeText,
  hold,
  impure,
  now,
  spend,
  tick,
} from "./runtime/machine.ts";
export * from "./runtime/call.ts";
export * from "./runtime/native.ts";
