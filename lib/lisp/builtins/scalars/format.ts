/** The format strings of java.util.Formatter. */

import {
  type Builtin,
  chargeText,
  display,
  isInteger,
  isNumber,
  isSafe,
  LispError,
  mention,
  spend,
  substring,
  TextBuilder,
  textLength,
  truthy,
  type Value,
  WholeFloat,
} from "../../core.ts";
import { formatTimeField } from "../../java/time/format_fields.ts";
import { asString, magnitude } from "./arguments.ts";
import { fixed, general, grouped, scientific } from "./decimal.ts";
import { isLong } from "./numbers.ts";
import { character } from "./strings.ts";
import { upperCase } from "./text.ts";

type Flags = {
  left: boolean;
  /** The argument before is meant again. */
  again: boolean;
  alternate: boolean;
  zeros: boolean;
  commas: boolean;
  brackets: boolean;
  /** What stands before a number that is not negative. */
  plus: string;
};

type Specifier = {
  source: string;
  /** Counted from 1; 0 when the next argument is meant. */
  position: number;
  flags: Flags;
  width: number;
  precision: number | undefined;
  /** In small letters, apart from the field of a date, as in `tY`. */
  conversion: string;
  capitals: boolean;
};

/** Width and precision stop here. */
const MAX_WIDTH = 1_000_000;
const MAX_CACHED_LENGTH = 1000;
const MAX_CACHED = 256;
const TOKEN = /[^%]+|%(?:([1-9]\d*)\$)?([-#+ 0,(<]*)([1-9]\d*)?(?:\.(\d+))?([tT]?)([^]?)/g;

/** The flags that each conversion takes, with `.` when it takes a precision. */
const FLAGS: Record<string, string> = {
  s: "-<.",
  b: "-<.",
  h: "-<.",
  c: "-<",
  t: "-<",
  d: "-<+ 0,(",
  x: "-<#0",
  o: "-<#0",
  f: "-<#+ 0,(.",
  e: "-<#+ 0(.",
  g: "-<+ 0,(.",
  "%": "-",
  n: "",
};

const parsed = new Map<string, (string | Specifier)[]>();

function refusal(source: string, problem: string): LispError {
  return new LispError("runtime_error", `format: ${source.slice(0, 40)} ${problem}`);
}

function parseToken(token: RegExpExecArray): string | Specifier {
  const [source, position = 0, flags, width = 0, precision, time, letter] = token;
  spend(16);
  if (source[0] !== "%") return source;
  const conversion = time ? `t${letter}` : letter.toLowerCase();
  const allowed = FLAGS[conversion[0]];
  if (allowed === undefined) {
    throw refusal(source, "is not a conversion; use %s, %d, %f, %e, %x, or %% for a percent sign");
  }
  const misfit = [...flags, ...precision ? "." : ""].find((flag) => !allowed.includes(flag));
  if (misfit) {
    throw refusal(source, `cannot have ${misfit === "." ? "a precision" : `the flag "${misfit}"`}`);
  }
  if (Math.max(+width, +(precision ?? 0)) > MAX_WIDTH) {
    throw new LispError("memory_exceeded", `format: width and precision stop at ${MAX_WIDTH}`);
  }
  return {
    source,
    position: +position,
    flags: {
      left: flags.includes("-"),
      again: flags.includes("<"),
      alternate: flags.includes("#"),
      zeros: flags.includes("0"),
      commas: flags.includes(","),
      brackets: flags.includes("("),
      plus: flags.includes("+") ? "+" : flags.includes(" ") ? " " : "",
    },
    width: +width,
    precision: precision ? +precision : undefined,
    conversion,
    capitals: /[A-Z]/.test(time || letter),
  };
}

function parse(template: string): (string | Specifier)[] {
  let parts = parsed.get(template);
  if (parts) return parts;
  chargeText(template.length);
  parts = Array.from(template.matchAll(TOKEN), parseToken);
  if (parsed.size >= MAX_CACHED) parsed.clear();
  if (template.length <= MAX_CACHED_LENGTH) parsed.set(template, parts);
  return parts;
}

function signed(
  { flags, width }: Specifier,
  negative: boolean,
  digits: string,
  prefix = "",
): string {
  const brackets = negative && flags.brackets;
  const head = (brackets ? "(" : negative ? "-" : flags.plus) + prefix;
  const finite = digits !== "Infinity";
  const body = (finite && flags.commas ? grouped(digits) : digits) + (brackets ? ")" : "");
  return head + (finite && flags.zeros ? body.padStart(width - head.length, "0") : body);
}

function formatInteger(specifier: Specifier, value: Value): string {
  const { conversion, flags, width } = specifier;
  if (
    conversion === "d" && isSafe(value) && (value as number) >= 0 && !flags.commas && !flags.plus
  ) {
    return flags.zeros ? `${value}`.padStart(width, "0") : `${value}`;
  }
  // A whole float passes, since `/` gives one where Clojure gives an integer.
  if (!isInteger(value) && !(value instanceof WholeFloat)) {
    throw refusal(
      specifier.source,
      `expects an integer, got ${mention(value)}; use %s, %f or round`,
    );
  }
  let n = magnitude(value, "format");
  if (conversion !== "d" && n < 0 && isLong(n)) n = BigInt.asUintN(64, BigInt(n));
  const size = n < 0 ? -n : n;
  const digits = conversion === "d" ? `${size}` : size.toString(conversion === "x" ? 16 : 8);
  spend(digits.length * 16);
  const prefix = flags.alternate ? conversion === "x" ? "0x" : "0" : "";
  return signed(specifier, n < 0, digits, prefix);
}

function formatFloat(specifier: Specifier, value: Value): string {
  const { source, conversion, precision = 6, flags } = specifier;
  if (!isNumber(value)) throw refusal(source, `expects a number, got ${mention(value)}`);
  const n = magnitude(value, "format");
  if (Number.isNaN(n)) return "NaN";
  const negative = n < 0 || Object.is(n, -0);
  const x = negative ? -n : n;
  if (x === Infinity) return signed(specifier, negative, "Infinity");
  const digits = conversion === "g"
    ? general(x, precision || 1)
    : (conversion === "f" ? fixed : scientific)(x, precision);
  spend(digits.length * 16);
  const needsPoint = precision === 0 && flags.alternate;
  return signed(specifier, negative, needsPoint ? digits.replace(/\d+/, "$&.") : digits);
}

/** Java's `String.hashCode`. */
function hashCode(text: string): number {
  spend(text.length);
  let code = 0;
  for (let i = 0; i < text.length; i++) code = code * 31 + text.charCodeAt(i) | 0;
  return code;
}

function convert(specifier: Specifier, value: Value): string {
  const { conversion, precision, source } = specifier;
  if (conversion === "s" || conversion === "b") {
    const text = conversion === "s" ? display(value) : String(truthy(value));
    return precision === undefined ? text : substring(text, 0, precision);
  }
  if (value === null) return "null";
  if (conversion === "d" || conversion === "x" || conversion === "o") {
    return formatInteger(specifier, value);
  }
  if (conversion === "f" || conversion === "e" || conversion === "g") {
    return formatFloat(specifier, value);
  }
  if (conversion === "c") return character(value);
  if (conversion === "h") {
    if (typeof value !== "string") throw refusal(source, `expects a string, got ${mention(value)}`);
    return (hashCode(value) >>> 0).toString(16).slice(0, precision);
  }
  const field = formatTimeField(conversion.slice(1), value);
  if (field === undefined) throw refusal(source, `is not a date field of ${mention(value)}`);
  return field;
}

/** `format`. */
export function format(template: string, args: readonly Value[]): string {
  const builder = new TextBuilder();
  let next = 0;
  let position = 0;
  const parts = parse(template);
  for (let i = 0; i < parts.length; i++) {
    const part = parts[i];
    if (typeof part === "string") {
      builder.add(part);
      continue;
    }
    spend(8);
    let text = part.conversion === "n" ? "\n" : "%";
    if (part.conversion !== "n" && part.conversion !== "%") {
      if (!part.flags.again) position = part.position || ++next;
      const value = args[position - 1];
      if (value === undefined) throw refusal(part.source, `has no argument; ${args.length} given`);
      text = convert(part, value);
      if (part.capitals) text = upperCase(text);
    }
    const padding = part.width &&
      part.width - (part.conversion === "d" ? text.length : textLength(text));
    const { left } = part.flags;
    if (padding > 0 && !left) builder.add(" ".repeat(padding));
    builder.add(text);
    if (padding > 0 && left) builder.add(" ".repeat(padding));
  }
  return builder.finish();
}

export const formatting: Builtin[] = [{
  name: "format",
  params: ["template & args"],
  doc: "The template with Java's % conversions filled in, such as %s, %5d, %,.2f, %x and %2$s.",
  runAll: (args) => format(asString(args[0], "format"), args.slice(1)),
}];
