/** The `%t` conversions of `format`, as formatter patterns. */

import { isInteger, type Value } from "../../core.ts";
import { Moment, sinceEpoch } from "./moment.ts";
import { Formatter } from "./pattern.ts";
import { fixedZone } from "./zone.ts";

const FORMAT_FIELDS: Record<string, string> = {
  Y: "yyyy",
  y: "yy",
  m: "MM",
  B: "MMMM",
  b: "MMM",
  d: "dd",
  e: "d",
  j: "DDD",
  A: "EEEE",
  a: "EEE",
  H: "HH",
  I: "hh",
  k: "H",
  l: "h",
  M: "mm",
  S: "ss",
  L: "SSS",
  z: "Z",
  F: "yyyy-MM-dd",
  D: "MM/dd/yy",
  T: "HH:mm:ss",
  R: "HH:mm",
  r: "hh:mm:ss a",
};

/** What `format` writes for `%t` and `letter`; undefined for another letter or value. */
export function formatTimeField(letter: string, value: Value): string | undefined {
  const moment = isInteger(value)
    ? sinceEpoch("Date", BigInt(value as number) * 1_000_000n)
    : value;
  if (!(moment instanceof Moment) || !Object.hasOwn(FORMAT_FIELDS, letter)) return undefined;
  const zone = moment.type === "Date" ? fixedZone(0) : undefined;
  return new Formatter("format", FORMAT_FIELDS[letter], zone).format("format", moment);
}
