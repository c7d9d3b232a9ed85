/** The static members of Integer, Long, Double, Float, Boolean and Character. */

import { parseDouble } from "../builtins/scalars/parsing.ts";
import { character } from "../builtins/scalars/strings.ts";
import { isWhitespace } from "../builtins/scalars/text.ts";
import {
  type Builtin,
  float,
  integer,
  isCharacter,
  isInteger,
  isNumber,
  spend,
  type Value,
} from "../core.ts";
import {
  field,
  javaDouble,
  javaInt,
  javaLong,
  javaString,
  member,
  outOfDomain,
  parserInput,
  wrongClass,
} from "./member.ts";

function parseBounded(who: string, s: Value, radix: number, bits: number): Value {
  const text = parserInput(who, s);
  if (radix < 2 || radix > 36) throw outOfDomain(who, "a radix from 2 to 36", radix);
  if (radix === 10 && /^[+-]?\d{1,9}$/.test(text)) return Number(text) + 0;
  spend(text.length);
  const digits = /^[+-]?[\da-z]+$/i.test(text) ? text.replace(/^[+-]?0*/, "") : "?";
  const values = Array.from(digits.slice(0, bits + 1), (digit) => parseInt(digit, radix));
  if (!values.includes(NaN)) {
    const size = values.reduce((sum, digit) => sum * BigInt(radix) + BigInt(digit), 0n);
    const value = text[0] === "-" ? -size : size;
    if (BigInt.asIntN(bits, value) === value) return integer(value);
  }
  throw outOfDomain(who, `the digits of a ${bits}-bit integer (parse-long gives nil instead)`, s);
}

function integerClass(name: string, parser: string, bits: 32 | 64): Builtin[] {
  const narrow = bits === 32 ? javaInt : javaLong;
  const parse = (who: string, s: Value, radix: Value = 10) =>
    parseBounded(who, s, javaInt(who, radix), bits);
  const spelling = (base: string, radix: number) =>
    member(
      `${name}/to${base}String`,
      "n",
      `The ${bits} bits of n in base ${radix}.`,
      (who, n) => BigInt.asUintN(bits, BigInt(narrow(who, n))).toString(radix),
    );
  return [
    field(
      `${name}/MAX_VALUE`,
      `The greatest ${bits}-bit integer.`,
      () => integer(2n ** BigInt(bits - 1) - 1n),
    ),
    field(
      `${name}/MIN_VALUE`,
      `The least ${bits}-bit integer.`,
      () => integer(-(2n ** BigInt(bits - 1))),
    ),
    member(
      `${name}/${parser}`,
      "s | s radix",
      `The ${bits}-bit integer that s spells, or an error.`,
      parse,
    ),
    member(
      `${name}/valueOf`,
      "x | s radix",
      `Like ${parser}, and passes an integer through.`,
      (who, x, radix) =>
        isInteger(x) && radix === undefined ? narrow(who, x) : parse(who, x, radix),
    ),
    member(
      `${name}/toString`,
      "n | n radix",
      "The digits of n, with its sign.",
      (who, n, radix = 10) => {
        const base = javaInt(who, radix);
        return narrow(who, n).toString(base < 2 || base > 36 ? 10 : base);
      },
    ),
    spelling("Binary", 2),
    spelling("Octal", 8),
    spelling("Hex", 16),
  ];
}

function readDouble(who: string, s: Value): number {
  const value = parseDouble(parserInput(who, s));
  if (value !== undefined) return value;
  throw outOfDomain(who, "the text of a number (parse-double gives nil instead)", s);
}

/** There is no 32-bit float, so this gives the double that prints as that float does. */
function readFloat(who: string, s: Value): Value {
  const single = Math.fround(readDouble(who, s));
  for (let digits = 1; digits <= 9 && single !== 0; digits++) {
    const shortest = Number(single.toPrecision(digits));
    if (Math.fround(shortest) === single) return float(shortest);
  }
  return float(single);
}

function javaChar(who: string, value: Value): string {
  if (isCharacter(value) || isInteger(value)) return character(value);
  throw wrongClass(who, "one character", value);
}

function characterTest(
  name: string,
  doc: string,
  members: (character: string) => boolean,
): Builtin {
  return member(
    `Character/${name}`,
    "c",
    `Whether c is ${doc}.`,
    (who, c) => members(javaChar(who, c)),
  );
}

function characterCase(name: string, doc: string, change: (character: string) => string): Builtin {
  return member(`Character/${name}`, "c", `c as ${doc}, if that is one character.`, (who, c) => {
    const changed = change(javaChar(who, c));
    return isCharacter(changed) ? changed : javaChar(who, c);
  });
}

export const primitives: Builtin[] = [
  ...integerClass("Integer", "parseInt", 32),
  ...integerClass("Long", "parseLong", 64),
  field("Double/NaN", "##NaN.", () => NaN),
  field("Double/POSITIVE_INFINITY", "##Inf.", () => Infinity),
  field("Double/NEGATIVE_INFINITY", "##-Inf.", () => -Infinity),
  field("Double/MAX_VALUE", "The greatest finite float.", () => Number.MAX_VALUE),
  field("Double/MIN_VALUE", "The least float above zero.", () => Number.MIN_VALUE),
  member(
    "Double/parseDouble",
    "s",
    "The float that s spells, or an error.",
    (who, s) => float(readDouble(who, s)),
  ),
  member(
    "Double/valueOf",
    "x",
    "Like parseDouble, and takes a number too.",
    (who, x) => float(isNumber(x) ? javaDouble(who, x) : readDouble(who, x)),
  ),
  member("Double/isNaN", "x", "Whether x is ##NaN.", (who, x) => Number.isNaN(javaDouble(who, x))),
  member(
    "Double/isInfinite",
    "x",
    "Whether x is ##Inf or ##-Inf.",
    (who, x) => Math.abs(javaDouble(who, x)) === Infinity,
  ),
  member(
    "Double/isFinite",
    "x",
    "Whether x is neither infinite nor ##NaN.",
    (who, x) => Number.isFinite(javaDouble(who, x)),
  ),
  member("Float/parseFloat", "s", "Like Double/parseDouble, to about seven digits.", readFloat),
  member(
    "Boolean/parseBoolean",
    "s",
    'Whether s is "true", in any case.',
    (who, s) => s !== null && /^true$/i.test(javaString(who, s)),
  ),
  characterCase("toUpperCase", "a capital", (c) => c.toUpperCase()),
  characterCase("toLowerCase", "a small letter", (c) => c.toLowerCase()),
  member(
    "Character/getNumericValue",
    "c",
    "0 to 9 for a digit, 10 to 35 for a letter from a to z, else -1.",
    (who, c) => /^[\da-z]$/i.test(javaChar(who, c)) ? parseInt(javaChar(who, c), 36) : -1,
  ),
  characterTest("isDigit", "a decimal digit", (c) => /^\p{Nd}/u.test(c)),
  characterTest("isLetter", "a letter", (c) => /^\p{L}/u.test(c)),
  characterTest("isLetterOrDigit", "a letter or a decimal digit", (c) => /^[\p{L}\p{Nd}]/u.test(c)),
  characterTest("isUpperCase", "a capital", (c) => /^\p{Uppercase}/u.test(c)),
  characterTest("isLowerCase", "a small letter", (c) => /^\p{Lowercase}/u.test(c)),
  characterTest("isWhitespace", "whitespace", (c) => isWhitespace(c.charCodeAt(0))),
  member("Character/digit", "c radix", "The value of the digit c, or -1.", (who, c, radix) => {
    const value = parseInt(javaChar(who, c), javaInt(who, radix) || 1);
    return Number.isNaN(value) ? -1 : value;
  }),
];
