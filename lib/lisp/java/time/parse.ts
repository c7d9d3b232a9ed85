/** The fixed text formats: ISO 8601 as Java reads it, and the English dates of java.util.Date. */

import { digitsValue } from "../../builtins/scalars/parsing.ts";
import { spend } from "../../core.ts";
import { outOfDomain } from "../member.ts";
import { duration } from "./arithmetic.ts";
import { DAY, MONTHS, SECOND, validDay, validTime, WEEKDAYS } from "./calendar.ts";
import { Moment, type MomentClass } from "./moment.ts";
import { type Duration, UNITS } from "./values.ts";
import { fixedZone, parseOffset, zoneNamed } from "./zone.ts";

const ISO =
  /^(\d{4}|-\d{4,9}|\+\d{5,9})-(\d\d)-(\d\d)(?:T(\d\d):(\d\d)(?::(\d\d)(?:\.(\d{0,9}))?)?(Z|[+-]\d\d(?::\d\d){0,2})?(?:\[([^\]]{1,64})\])?)?$/i;
const PLAIN_INSTANT = /^.{10}T\d\d:\d\d:\d\d(?:\.\d{1,9})?Z$/;
const DURATION =
  /^([+-]?)P(?=.)(?:([+-]?\d{1,19})D)?(?:T(?=.)(?:([+-]?\d{1,19})H)?(?:([+-]?\d{1,19})M)?(?:([+-]?\d{1,19})(?:[.,](\d{0,9}))?S)?)?$/i;

const EXAMPLES: Record<string, string> = {
  LocalDate: "2031-02-28",
  LocalDateTime: "2031-02-28T09:30:00",
  Instant: "2031-02-28T09:30:00Z",
  OffsetDateTime: "2031-02-28T09:30:00+01:00",
  ZonedDateTime: "2031-02-28T09:30:00+01:00[Europe/Oslo]",
};

/** The nanoseconds that the digits after a point stand for. */
export function fractionNanos(digits = ""): number {
  let nanos = field(digits);
  for (let places = digits.length; places < 9; places++) nanos *= 10;
  return nanos;
}

/** The value of matched digits, which the engine would take longer to find. */
function field(digits = ""): number {
  return digitsValue(digits, 0, digits.length);
}

/** The day of a text that starts like `2031-02-28`, or NaN. */
function leadingDay(text: string): number {
  if (text.charCodeAt(4) !== 0x2d || text.charCodeAt(7) !== 0x2d) return NaN;
  return validDay(digitsValue(text, 0, 4), digitsValue(text, 5, 7), digitsValue(text, 8, 10));
}

/** The commonest forms, read without taking the text apart. */
function readPlain(type: MomentClass, text: string): Moment | undefined {
  let nano = 0;
  if (type === "Instant" && PLAIN_INSTANT.test(text)) {
    const hour = digitsValue(text, 11, 13), minute = digitsValue(text, 14, 16);
    nano = validTime(hour, minute, digitsValue(text, 17, 19), fractionNanos(text.slice(20, -1)));
  } else if (type !== "LocalDate" || text.length !== 10) return undefined;
  const day = leadingDay(text);
  return Number.isNaN(day + nano) ? undefined : new Moment(type, day, nano);
}

function readIso(who: string, type: MomentClass, text: string): Moment | undefined {
  const found = ISO.exec(text);
  if (!found) return undefined;
  const day = validDay(field(found[1]) || +found[1], field(found[2]), field(found[3]));
  if (Number.isNaN(day) || (type === "LocalDate") !== (found[4] === undefined)) return undefined;
  if (type === "LocalDate") return new Moment(type, day);
  const { 7: fraction, 8: suffix, 9: region } = found;
  const hour = field(found[4]), minute = field(found[5]), second = field(found[6]);
  let nano = validTime(hour, minute, second, fractionNanos(fraction));
  if (type === "Instant") {
    if (found[6] === undefined) return undefined;
    if (hour === 24 && minute + second + fractionNanos(fraction) === 0) nano = DAY;
    if (hour === 23 && minute === 59 && second === 60) {
      nano = validTime(23, 59, 59, fractionNanos(fraction));
    }
  }
  if (Number.isNaN(nano) || region && type !== "ZonedDateTime") return undefined;
  if (type === "LocalDateTime") return suffix ? undefined : new Moment(type, day, nano);
  const offset = parseOffset(suffix ?? "");
  if (offset === undefined) return undefined;
  if (type === "Instant") return new Moment(type, day, nano - offset * SECOND);
  return new Moment(type, day, nano, offset).convert(
    type,
    region ? zoneNamed(who, region) : fixedZone(offset),
  );
}

/** The `parse` of a java.time class, without a formatter. */
export function parseIso(who: string, type: MomentClass, text: string): Moment {
  spend(16);
  const moment = readPlain(type, text) ?? readIso(who, type, text);
  if (moment) return moment;
  throw outOfDomain(who, `a real date written like "${EXAMPLES[type]}"`, text);
}

/** `Duration/parse`. */
export function parseDuration(who: string, text: string): Duration {
  const [found, sign, days, hours, minutes, seconds, fraction] = DURATION.exec(text) ?? [];
  if (!found) throw outOfDomain(who, 'a duration written like "P2DT3H4M5.5S"', text);
  const part = (digits = "0", unit: number) => BigInt(digits) * BigInt(unit);
  const nanos = part(days, DAY) + part(hours, UNITS.Hours) + part(minutes, UNITS.Minutes) +
    part(seconds, SECOND) + BigInt(fractionNanos(fraction) * (seconds?.[0] === "-" ? -1 : 1));
  return duration(sign === "-" ? -nanos : nanos);
}

/** Hours ahead of UTC. */
const ZONE_NAMES: Record<string, number> = {
  gmt: 0,
  ut: 0,
  utc: 0,
  est: -5,
  edt: -4,
  cst: -6,
  cdt: -5,
  mst: -7,
  mdt: -6,
  pst: -8,
  pdt: -7,
};
const GREGORIAN_CUTOVER = -141_427;

/** `Date.` of a string such as `Sat, 17 May 2031 08:30:00 GMT`. Without a zone it is UTC. */
export function parseLegacyDate(who: string, text: string): Moment {
  const refusal = () =>
    outOfDomain(
      who,
      'a date written like "17 May 2031 08:30:00 GMT" (Instant/parse reads ISO text)',
      text,
    );
  if (text.length > 256) throw refusal();
  let [year, month, day, hour, minute, second, offset] = [NaN, NaN, NaN, 0, 0, 0, 0];
  for (const token of text.toLowerCase().match(/[a-z]+|[+-]?[\d:/]+|[^\s,]/g) ?? []) {
    const numbers = token.split(/[:/]/).map(Number);
    const place = (names: string[]) =>
      token.length < 3 ? -1 : names.findIndex((name) => name.toLowerCase().startsWith(token));
    if (/^\d\d?:\d\d(?::\d\d)?$/.test(token)) [hour, minute, second = 0] = numbers;
    else if (/^\d\d?\/\d\d?\/\d{4}$/.test(token)) [month, day, year] = numbers;
    else if (/^\d{4}\/\d\d?\/\d\d?$/.test(token)) [year, month, day] = numbers;
    else if (/^\d{4,8}$/.test(token) && Number.isNaN(year)) year = +token;
    else if (/^\d\d?$/.test(token) && Number.isNaN(day)) day = +token;
    else if (/^[+-]/.test(token) && offset === 0) offset = parseOffset(token) ?? NaN;
    else if (/^[ap]m$/.test(token) && hour >= 1 && hour <= 12) {
      hour = hour % 12 + (token === "pm" ? 12 : 0);
    } else if (Object.hasOwn(ZONE_NAMES, token)) offset = ZONE_NAMES[token] * 3600;
    else if (place(MONTHS) >= 0 && Number.isNaN(month)) month = place(MONTHS) + 1;
    else if (place(WEEKDAYS) < 0) throw refusal();
  }
  const number = validDay(year, month, day);
  const nano = validTime(hour, minute, second) - offset * SECOND;
  if (!(number >= GREGORIAN_CUTOVER) || Number.isNaN(nano)) throw refusal();
  return new Moment("Date", number, nano);
}
