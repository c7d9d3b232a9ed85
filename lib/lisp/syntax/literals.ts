import { float, integer } from "../../json/value.ts";
import { keyword } from "../values/keyword.ts";
import { graphemes } from "../values/graphemes.ts";
import type { Value } from "../values/types.ts";

const MAX_DIGITS = 10_000;

/** Why a token is not a literal. */
export class BadLiteral extends Error {}

const NAMED = new Map<string, Value>([
  ["nil", null],
  ["true", true],
  ["false", false],
  ["##Inf", Infinity],
  ["##-Inf", -Infinity],
  ["##NaN", NaN],
]);

const CHARACTERS = new Map([
  ["newline", "\n"],
  ["space", " "],
  ["tab", "\t"],
  ["return", "\r"],
  ["backspace", "\b"],
  ["formfeed", "\f"],
]);

const ESCAPES = new Map([
  ["n", "\n"],
  ["t", "\t"],
  ["r", "\r"],
  ["b", "\b"],
  ["f", "\f"],
  ['"', '"'],
  ["\\", "\\"],
]);

function readNumber(token: string): Value {
  if (token.length > MAX_DIGITS) {
    throw new BadLiteral(`a number may have at most ${MAX_DIGITS} digits`);
  }
  const whole = /^([+-]?)(0[xX][\da-fA-F]+|0|[1-9]\d*)N?$/.exec(token);
  if (whole) return integer(whole[1] === "-" ? -BigInt(whole[2]) : BigInt(whole[2]));
  if (/^[+-]?\d+(\.\d*|(\.\d*)?[eE][+-]?\d+)$/.test(token)) return float(Number(token));
  const remedy = /^[+-]?\d+\/\d+$/.test(token)
    ? `there are no ratios, so write (/ ${token.replace("/", " ")})`
    : /^[+-]?0\d+$/.test(token)
    ? "drop the leading zero, which would mean octal in Clojure"
    : token.endsWith("M")
    ? "there are no BigDecimals, so drop the M"
    : "a name cannot start with a digit";
  throw new BadLiteral(`${token.slice(0, 40)} is not a number; ${remedy}`);
}

function readCharacter(name: string): string {
  if (/^u[\da-fA-F]{4}$/.test(name)) return String.fromCharCode(parseInt(name.slice(1), 16));
  const named = CHARACTERS.get(name);
  if (named !== undefined) return named;
  if (name.length <= 32 && graphemes(name).length === 1) return name;
  throw new BadLiteral(`\\${name.slice(0, 40)} is not a character; write text in double quotes`);
}

/** The value of a token, or `undefined` if it is a symbol. */
export function readLiteral(token: string): Value | undefined {
  const first = token[0];
  if (first === ":") {
    if (token.length > 1 && token[1] !== ":") return keyword(token.slice(1));
    throw new BadLiteral("a keyword is one colon followed by a name, as in :status");
  }
  if (first === "\\") return readCharacter(token.slice(1));
  if (first <= "9" && /^[+-]?\d/.test(token)) return readNumber(token);
  const named = NAMED.get(token);
  if (named !== undefined || first !== "#") return named;
  throw new BadLiteral(
    `${token.slice(0, 40)} is not supported; # starts only #(…), #{…}, #"…", #_, #' and ##Inf`,
  );
}

/** The text of a string literal's body. An unknown escape keeps its backslash. */
export function unescape(body: string): string {
  if (!body.includes("\\")) return body;
  return body.replace(
    /\\(u[\da-fA-F]{4}|[^])/g,
    (whole, code: string) => code.length > 1 ? readCharacter(code) : ESCAPES.get(code) ?? whole,
  );
}
