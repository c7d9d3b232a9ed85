/** The builtins for equality, kinds of value, numbers, strings, regexes and JSON text. */

import type { Builtin } from "../../core.ts";
import { arithmetic } from "./arithmetic.ts";
import { bits } from "./bits.ts";
import { comparison } from "./comparison.ts";
import { equality } from "./equality.ts";
import { formatting } from "./format.ts";
import { json } from "./json.ts";
import { kinds } from "./kinds.ts";
import { parsing } from "./parsing.ts";
import { regexes } from "./regexes.ts";
import { replacing } from "./replacing.ts";
import { splitting } from "./splitting.ts";
import { strings } from "./strings.ts";

export const scalarBuiltins: Builtin[] = [
  ...arithmetic,
  ...comparison,
  ...equality,
  ...kinds,
  ...bits,
  ...parsing,
  ...strings,
  ...splitting,
  ...replacing,
  ...formatting,
  ...regexes,
  ...json,
];
