import {
  type Builtin,
  chargeText,
  isCharacter,
  isNumber,
  Keyword,
  keyword,
  LispError,
  mention,
  Opaque,
  Sym,
  truthy,
  typeName,
  type Value,
} from "../../core.ts";
import { asString } from "./arguments.ts";
import { predicate } from "./comparison.ts";
import { findText } from "./text.ts";

const PLAIN_TYPES = ["boolean", "string", "keyword", "vector", "map", "set", "function", "regex"];

function type(value: Value): Value {
  if (value === null) return null;
  if (isNumber(value)) return keyword("number");
  const name = typeName(value);
  if (PLAIN_TYPES.includes(name)) return keyword(name);
  return keyword(value instanceof Opaque && /^[A-Z]/.test(name) ? "java_object" : "unknown");
}

function toKeyword(value: Value): Value {
  if (value instanceof Keyword) return value;
  const name = value instanceof Sym ? value.name : value;
  if (typeof name !== "string") return null;
  chargeText(name.length + 32);
  const first = name.charCodeAt(0);
  if (first >= 0x61 && first <= 0x7a || /[\w\x80-\uffff]/.test(name)) return keyword(name);
  throw new LispError("runtime_error", `a keyword needs a letter or a digit, got ${mention(name)}`);
}

/** Where the namespace of a keyword or symbol ends: -1 if it has none. */
function slashIn(value: Value, who: string): number {
  if (value instanceof Keyword || value instanceof Sym) {
    return value.name === "/" ? -1 : findText(value.name, "/");
  }
  throw new LispError(
    "runtime_error",
    `${who} expects a keyword, got ${mention(value)}; str takes anything`,
  );
}

/** Kinds of single value, and keywords. */
export const kinds: Builtin[] = [
  predicate("not", "Whether x is nil or false.", (x) => !truthy(x)),
  predicate("boolean", "false for nil and false, otherwise true.", truthy),
  predicate("nil?", "Whether x is nil.", (x) => x === null),
  predicate("some?", "Whether x is anything but nil.", (x) => x !== null),
  predicate("true?", "Whether x is true itself.", (x) => x === true),
  predicate("false?", "Whether x is false itself.", (x) => x === false),
  predicate("boolean?", "Whether x is true or false.", (x) => typeof x === "boolean"),
  predicate("string?", "Whether x is a string.", (x) => typeof x === "string"),
  predicate("char?", "Whether x is a string of one character.", isCharacter),
  predicate("keyword?", "Whether x is a keyword.", (x) => x instanceof Keyword),
  predicate("symbol?", "False: a quoted name only refers to a definition.", () => false),
  {
    name: "type",
    params: ["x"],
    doc: "The kind of x as a keyword, such as :number or :map; nil for nil.",
    run: type,
  },
  {
    name: "keyword",
    params: ["name", "namespace name"],
    doc: "The keyword with that name; nil for a value that is no name.",
    run(a, b) {
      if (b === undefined) return toKeyword(a);
      return toKeyword((a === null ? "" : `${asString(a, "keyword")}/`) + asString(b, "keyword"));
    },
  },
  {
    name: "name",
    params: ["x"],
    doc: "A keyword without its colon and namespace; a string as it is.",
    run(x) {
      if (typeof x === "string") return x;
      const slash = slashIn(x, "name");
      return (x as Keyword).name.slice(slash + 1);
    },
  },
  {
    name: "namespace",
    params: ["x"],
    doc: "The part of a keyword before its slash, or nil.",
    run(x) {
      const slash = slashIn(x, "namespace");
      return slash < 0 ? null : (x as Keyword).name.slice(0, slash);
    },
  },
];
