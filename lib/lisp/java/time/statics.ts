/** The constructors, static methods and constants of java.time and java.util.Date. */

import { type Builtin, now, type Value } from "../../core.ts";
import {
  field,
  javaInt,
  javaLong,
  javaString,
  member,
  outOfDomain,
  parserInput,
} from "../member.ts";
import { duration } from "./arithmetic.ts";
import { MONTHS, validDay, validTime, WEEKDAYS } from "./calendar.ts";
import {
  CLOCKED,
  DATED,
  endClasses,
  javaMoment,
  Moment,
  type MomentClass,
  sinceEpoch,
} from "./moment.ts";
import { parseDuration, parseIso, parseLegacyDate } from "./parse.ts";
import { Formatter, javaFormatter } from "./pattern.ts";
import { Constant, Duration, named, type Unit, UNITS } from "./values.ts";
import { fixedZone, javaZone, zoneNamed } from "./zone.ts";

function nanosOf(who: string, amount: Value, unit: Unit): bigint {
  return BigInt(javaLong(who, amount)) * BigInt(UNITS[unit]);
}

function current(type: MomentClass): Moment {
  return sinceEpoch(type, nanosOf("now", now(), "Millis"));
}

/** `instant` on the clocks of `zone`, as a class with a calendar. */
function inZone(
  who: string,
  type: MomentClass,
  instant: Moment,
  zone: Value = fixedZone(0),
): Moment {
  const zoned = instant.convert(type, javaZone(who, zone));
  if (type === "LocalDate") return new Moment(type, zoned.day);
  return type === "LocalDateTime" ? new Moment(type, zoned.day, zoned.nano) : zoned;
}

function calendarClass(type: MomentClass): Builtin[] {
  return [
    member(
      `${type}/parse`,
      "text | text formatter",
      `The ${type} that ISO 8601 text, or the formatter's, spells.`,
      (who, text, formatter) =>
        formatter === undefined
          ? parseIso(who, type, parserInput(who, text))
          : javaFormatter(who, formatter).parse(who, type, parserInput(who, text)),
    ),
    member(
      `${type}/now`,
      " | zone",
      `The present ${type} in zone, by default UTC.`,
      (who, zone) => inZone(who, type, current("Instant"), zone),
    ),
    member(
      `${type}/ofInstant`,
      "instant zone",
      `The ${type} that clocks in zone show at instant.`,
      (who, instant, zone) => inZone(who, type, javaMoment(who, instant, ["Instant"]), zone),
    ),
  ];
}

function fromFields(type: MomentClass) {
  return (who: string, ...args: Value[]): Moment => {
    const [year, month, day, hour = 0, minute = 0, second = 0] = args.map((arg) =>
      arg instanceof Constant && arg.type === "Month" ? arg.value : javaInt(who, arg)
    );
    const [number, nano] = [validDay(year, month, day), validTime(hour, minute, second)];
    if (Number.isNaN(number + nano)) throw outOfDomain(who, "the fields of a real date", args);
    return new Moment(type, number, nano);
  };
}

function enumeration(type: "DayOfWeek" | "Month", names: string[]): Builtin[] {
  return names.map((name, i) =>
    field(
      `${type}/${name.toUpperCase()}`,
      `${name}; its .getValue is ${i + 1}.`,
      () => named(type, names, i + 1),
    )
  );
}

export const timeStatics: Builtin[] = [
  member("System/currentTimeMillis", "", "The milliseconds since 1970 began in UTC.", now),
  ...DATED.flatMap(calendarClass),
  member("LocalDate/of", "year month day", "The date with those fields.", fromFields("LocalDate")),
  member(
    "LocalDateTime/of",
    "year month day hour minute | year month day hour minute second",
    "The date and time with those fields.",
    fromFields("LocalDateTime"),
  ),
  member(
    "LocalDate/ofEpochDay",
    "n",
    "The date n days after 1970-01-01.",
    (who, n) => new Moment("LocalDate", Number(javaLong(who, n))),
  ),
  member(
    "Instant/parse",
    "text",
    "The instant that ISO 8601 text with Z or an offset spells.",
    (who, text) => parseIso(who, "Instant", parserInput(who, text)),
  ),
  member("Instant/now", "", "The present instant.", () => current("Instant")),
  member(
    "Instant/ofEpochMilli",
    "n",
    "The instant n milliseconds into 1970.",
    (who, n) => sinceEpoch("Instant", nanosOf(who, n, "Millis")),
  ),
  member(
    "Instant/ofEpochSecond",
    "n | n nanos",
    "The instant n seconds into 1970.",
    (who, n, nanos = 0) =>
      sinceEpoch("Instant", nanosOf(who, n, "Seconds") + nanosOf(who, nanos, "Nanos")),
  ),
  member(
    "Date.",
    " | milliseconds | text",
    'A java.util.Date: now, from epoch milliseconds, or from text like "17 May 2031".',
    (who, from) => {
      if (typeof from === "string") return parseLegacyDate(who, from);
      return from === undefined
        ? current("Date")
        : sinceEpoch("Date", nanosOf(who, from, "Millis"));
    },
  ),
  member(
    "Duration/between",
    "start end",
    "The time from one instant, or date with a time, to another.",
    (who, start, end) => {
      const from = javaMoment(who, start, CLOCKED);
      return new Duration(from.until(javaMoment(who, end, endClasses(from))));
    },
  ),
  member(
    "Duration/parse",
    "text",
    'The duration that text like "PT1H30M" spells.',
    (who, text) => parseDuration(who, parserInput(who, text)),
  ),
  ...(["Days", "Hours", "Minutes", "Seconds", "Millis"] as const).map((unit) =>
    member(
      `Duration/of${unit}`,
      "n",
      `A duration of n ${unit.toLowerCase()}.`,
      (who, n) => duration(nanosOf(who, n, unit)),
    )
  ),
  field("Duration/ZERO", "A duration of no time.", () => new Duration(0n)),
  ...Object.entries(UNITS).map(([unit, length]) =>
    field(
      `ChronoUnit/${unit.toUpperCase()}`,
      `${unit}, as a unit for .between, .plus and .minus.`,
      () => new Constant("ChronoUnit", unit, length),
    )
  ),
  ...enumeration("DayOfWeek", WEEKDAYS),
  ...enumeration("Month", MONTHS),
  member(
    "ZoneId/of",
    "id",
    'The time zone with an id like "UTC", "+02:00" or "Europe/Oslo".',
    (who, id) => zoneNamed(who, javaString(who, id)),
  ),
  field("ZoneOffset/UTC", "The zone with no offset.", () => fixedZone(0)),
  member(
    "DateTimeFormatter/ofPattern",
    "pattern",
    'A formatter for a pattern like "dd MMM yyyy HH:mm", with English names.',
    (who, pattern) => new Formatter(who, javaString(who, pattern)),
  ),
  field(
    "DateTimeFormatter/ISO_LOCAL_DATE",
    "The formatter for yyyy-MM-dd.",
    () => new Formatter("", "yyyy-MM-dd"),
  ),
];
