/** The members of java.lang and java.time that Clojure programs commonly call. */

import type { Builtin } from "../core.ts";
import { math } from "./math.ts";
import { primitives } from "./primitives.ts";
import { strings } from "./strings.ts";
import { timeMethods } from "./time/methods.ts";
import { timeStatics } from "./time/statics.ts";

export const javaBuiltins: Builtin[] = [
  ...math,
  ...primitives,
  ...strings,
  ...timeStatics,
  ...timeMethods,
];
