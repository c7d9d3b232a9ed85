import { MAX_NUMBER_LENGTH } from "../../../json/stand_ins.ts";
import { type Builtin, float, integer, spend, type Value } from "../../core.ts";
import { isLong } from "./numbers.ts";
import { trim } from "./text.ts";

const PLAIN_DECIMAL = /^-?\d+(?:\.\d+)?$/;
const DECIMAL = /^([+-]?(?:\d+(?:\.\d*)?|\.\d+)(?:[eE][+-]?\d+)?)[fFdD]?$/;
const HEXADECIMAL = /^([+-]?)0x(?=\.?[\da-f])([\da-f]*)(?:\.([\da-f]*))?p([+-]?\d+)[fd]?$/i;

/** The value of at most 15 digits in `text`, or NaN if anything else is there. */
export function digitsValue(text: string, start: number, end: number): number {
  let value = 0;
  for (let at = start; at < end; at++) {
    const digit = text.charCodeAt(at) - 0x30;
    if (!(digit >= 0 && digit <= 9)) return NaN;
    value = value * 10 + digit;
  }
  return value;
}

/** The integer that `text` spells in decimal, with an optional sign and nothing else. */
export function parseInteger(text: string): number | bigint | undefined {
  spend(text.length);
  const small = text.length < 16 ? digitsValue(text, 0, text.length) : NaN;
  if (small >= 0 && text !== "") return small;
  if (text.length > MAX_NUMBER_LENGTH || !/^[+-]?\d+$/.test(text)) return undefined;
  return text.length < 16 ? Number(text) + 0 : integer(BigInt(text));
}

/** The number that `text` spells in the syntax of Java's `Double.parseDouble`. */
export function parseDouble(text: string): number | undefined {
  spend(text.length);
  if (PLAIN_DECIMAL.test(text)) return Number(text);
  text = trim(text, (code) => code <= 32);
  const decimal = DECIMAL.exec(text);
  if (decimal) return Number(decimal[1]);
  if (/^[+-]?(?:NaN|Infinity)$/.test(text)) return Number(text);
  const [found, sign, whole, fraction = "", exponent] = HEXADECIMAL.exec(text) ?? [];
  if (!found) return undefined;
  const digits = parseInt(whole + fraction, 16);
  // In two steps, since the whole scale may be out of range when the result is not.
  const power = Number(exponent) - 4 * fraction.length;
  const value = digits && digits * 2 ** Math.floor(power / 2) * 2 ** Math.ceil(power / 2);
  return sign === "-" ? -value : value;
}

/** `parse-long`. */
export function parseLong(text: Value | undefined): number | bigint | null {
  const value = typeof text === "string" ? parseInteger(text) : undefined;
  return value !== undefined && isLong(value) ? value : null;
}

/** Numbers and booleans from text. */
export const parsing: Builtin[] = [
  {
    name: "parse-long",
    aliases: ["parse-int"],
    params: ["s"],
    doc: "The 64-bit integer that the whole string spells, or nil.",
    run: parseLong,
  },
  {
    name: "parse-double",
    params: ["s"],
    doc: "The float that the string spells, or nil.",
    run(s) {
      const value = typeof s === "string" ? parseDouble(s) : undefined;
      return value === undefined ? null : float(value);
    },
  },
  {
    name: "parse-boolean",
    params: ["s"],
    doc: 'true for "true", false for "false", and nil for anything else.',
    run: (s) => s === "true" ? true : s === "false" ? false : null,
  },
];
