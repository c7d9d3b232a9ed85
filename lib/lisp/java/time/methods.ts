/** The instance methods of java.time and java.util.Date. */

import { isLong } from "../../builtins/scalars/numbers.ts";
import { type Builtin, integer, type Value } from "../../core.ts";
import { javaInt, javaLong, member, outOfDomain, wrongClass } from "../member.ts";
import { between, javaUnit, shift, truncate } from "./arithmetic.ts";
import {
  civilDate,
  DAY,
  dayOfYear,
  monthLength,
  MONTHS,
  SECOND,
  validDay,
  weekday,
  WEEKDAYS,
} from "./calendar.ts";
import {
  CLOCKED,
  DATED,
  endClasses,
  javaMoment,
  MODERN,
  Moment,
  type MomentClass,
  TIMED,
  ZONED,
} from "./moment.ts";
import { Formatter, javaFormatter } from "./pattern.ts";
import { Constant, Duration, named, type Unit, UNITS } from "./values.ts";
import { javaZone } from "./zone.ts";

function method(
  name: string,
  classes: readonly MomentClass[],
  params: string,
  doc: string,
  body: (moment: Moment, argument: Value, who: string) => Value,
): Builtin {
  return member(
    name,
    params,
    doc,
    (who, moment, argument) => body(javaMoment(who, moment, classes), argument, who),
  );
}

function comparing(
  name: string,
  classes: readonly MomentClass[],
  doc: string,
  order: number,
): Builtin {
  return method(
    name,
    classes,
    "t other",
    `Whether t is ${doc} another of its class.`,
    (t, other, who) => t.order(javaMoment(who, other, [t.type])) === order,
  );
}

/** Rounds down, and refuses a result that a Java `long` cannot hold. */
function floored(who: string, value: Moment | Duration, unit: "Millis" | "Seconds"): Value {
  if (value instanceof Moment && Math.abs(value.day) < 1e8) {
    const sinceMidnight = value.nano - value.offset * SECOND;
    return value.day * (DAY / UNITS[unit]) + Math.floor(sinceMidnight / UNITS[unit]) + 0;
  }
  const nanos = value instanceof Duration ? value.nanos : new Moment("Instant", 0).until(value);
  const length = BigInt(UNITS[unit]);
  return asLong(who, nanos / length - (nanos % length < 0 ? 1n : 0n), value);
}

function asLong(who: string, count: bigint, of: Value): Value {
  if (isLong(count)) return integer(count);
  throw outOfDomain(who, "a value whose count fits 64 bits", of);
}

function javaDuration(who: string, value: Value): Duration {
  if (value instanceof Duration) return value;
  throw wrongClass(who, "a Duration", value);
}

function shifting(verb: "plus" | "minus", doc: string): Builtin[] {
  const move = (who: string, t: Value, amount: number | bigint, unit: Unit) =>
    shift(
      who,
      t instanceof Duration ? t : javaMoment(who, t, MODERN),
      verb === "plus" ? amount : -amount,
      unit,
    );
  return [
    member(
      `.${verb}`,
      "t duration | t n unit",
      `t, a duration or n units ${doc}.`,
      (who, t, n, unit) =>
        unit === undefined
          ? move(who, t, javaDuration(who, n).nanos, "Nanos")
          : move(who, t, javaLong(who, n), javaUnit(who, unit)),
    ),
    ...(Object.keys(UNITS) as Unit[]).map((unit) =>
      member(
        `.${verb}${unit}`,
        "t n",
        `t, n ${unit.toLowerCase()} ${doc}.`,
        (who, t, n) => move(who, t, javaLong(who, n), unit),
      )
    ),
  ];
}

function measure(who: string, start: Value, end: Value, unit: Value): Value {
  const from = javaMoment(who, start, MODERN);
  return between(who, from, javaMoment(who, end, endClasses(from)), javaUnit(who, unit));
}

function atZone(t: Moment, zone: Value, who: string): Moment {
  const type = who === ".atOffset" ? "OffsetDateTime" : "ZonedDateTime";
  const rules = javaZone(who, zone);
  const placed = t.isDatetime()
    ? t
    : new Moment(type, t.day, t.nano, rules.offsetFor(t.day, t.nano));
  return placed.convert(type, rules);
}

function withDayOfMonth(t: Moment, n: Value, who: string): Moment {
  const { year, month } = civilDate(t.day);
  const day = validDay(year, month, javaInt(who, n));
  if (Number.isNaN(day)) throw outOfDomain(who, `a day from 1 to ${monthLength(year, month)}`, n);
  return t.withLocal(day, t.nano);
}

function format(who: string, a: Value, b: Value): Value {
  const [formatter, t] = a instanceof Formatter ? [a, b] : [b, a];
  return javaFormatter(who, formatter).format(who, javaMoment(who, t, MODERN));
}

export const timeMethods: Builtin[] = [
  method(".getYear", DATED, "t", "The year.", (t) => civilDate(t.day).year),
  method(".getMonthValue", DATED, "t", "The month, from 1 to 12.", (t) => civilDate(t.day).month),
  method(
    ".getMonth",
    DATED,
    "t",
    "The Month, whose str is like JULY.",
    (t) => named("Month", MONTHS, civilDate(t.day).month),
  ),
  method(".getDayOfMonth", DATED, "t", "The day, from 1 to 31.", (t) => civilDate(t.day).day),
  method(".getDayOfYear", DATED, "t", "The day, from 1 to 366.", (t) => dayOfYear(t.day)),
  method(
    ".getDayOfWeek",
    DATED,
    "t",
    "The DayOfWeek, whose str is like MONDAY.",
    (t) => named("DayOfWeek", WEEKDAYS, weekday(t.day)),
  ),
  method(
    ".getHour",
    TIMED,
    "t",
    "The hour, from 0 to 23.",
    (t) => Math.floor(t.nano / UNITS.Hours),
  ),
  method(
    ".getMinute",
    TIMED,
    "t",
    "The minute of the hour.",
    (t) => Math.floor(t.nano / UNITS.Minutes) % 60,
  ),
  method(
    ".getSecond",
    TIMED,
    "t",
    "The second of the minute.",
    (t) => Math.floor(t.nano / SECOND) % 60,
  ),
  method(
    ".getNano",
    CLOCKED,
    "t",
    "The nanosecond of the second.",
    (t) => t.nano % SECOND,
  ),
  method(".lengthOfMonth", ["LocalDate"], "date", "The days in its month.", (t) => {
    const { year, month } = civilDate(t.day);
    return monthLength(year, month);
  }),
  method(
    ".isLeapYear",
    ["LocalDate"],
    "date",
    "Whether its year has 366 days.",
    (t) => monthLength(civilDate(t.day).year, 2) === 29,
  ),
  member(
    ".getValue",
    "constant",
    "The number of a Month, or of a DayOfWeek from Monday, from 1.",
    (who, constant) => {
      if (constant instanceof Constant && constant.type !== "ChronoUnit") return constant.value;
      throw wrongClass(who, "a DayOfWeek or a Month", constant);
    },
  ),
  comparing(".isBefore", MODERN, "earlier than", -1),
  comparing(".isAfter", MODERN, "later than", 1),
  comparing(".isEqual", DATED, "at the same time as", 0),
  comparing(".before", ["Date"], "a java.util.Date earlier than", -1),
  comparing(".after", ["Date"], "a java.util.Date later than", 1),
  ...shifting("plus", "later"),
  ...shifting("minus", "earlier"),
  member(
    ".between",
    "unit start end",
    "The whole units from start to end.",
    (who, unit, start, end) => measure(who, start, end, unit),
  ),
  member(".until", "start end unit", "Like .between.", measure),
  method(".withDayOfMonth", DATED, "t day", "t on another day of its month.", withDayOfMonth),
  method(
    ".truncatedTo",
    CLOCKED,
    "t unit",
    "t rounded down to a unit of at most a day.",
    (t, unit, who) => truncate(who, t, javaUnit(who, unit)),
  ),
  method(".toEpochDay", ["LocalDate"], "date", "The days since 1970-01-01.", (t) => t.day),
  method(
    ".toEpochMilli",
    ["Instant"],
    "instant",
    "The milliseconds since 1970 began.",
    (t, _, who) => floored(who, t, "Millis"),
  ),
  method(
    ".getEpochSecond",
    ["Instant"],
    "instant",
    "The seconds since 1970 began.",
    (t, _, who) => floored(who, t, "Seconds"),
  ),
  method(
    ".toEpochSecond",
    ZONED,
    "t",
    "Like .getEpochSecond, for a time with an offset.",
    (t, _, who) => floored(who, t, "Seconds"),
  ),
  method(
    ".getTime",
    ["Date"],
    "date",
    "The epoch milliseconds of a java.util.Date.",
    (t, _, who) => floored(who, t, "Millis"),
  ),
  method(
    ".toInstant",
    ["Date", "LocalDateTime", ...ZONED],
    "t | local offset",
    "The Instant of t; a LocalDateTime needs an offset.",
    (t, offset = null, who) => (t.isDatetime() ? t : atZone(t, offset, who)).convert("Instant"),
  ),
  method(".toLocalDate", TIMED, "t", "The date of t.", (t) => new Moment("LocalDate", t.day)),
  method(
    ".toLocalDateTime",
    ZONED,
    "t",
    "t without its zone.",
    (t) => new Moment("LocalDateTime", t.day, t.nano),
  ),
  method(
    ".atStartOfDay",
    ["LocalDate"],
    "date | date zone",
    "The first moment of the date, in zone if given.",
    (t, zone, who) =>
      zone === undefined ? new Moment("LocalDateTime", t.day) : atZone(t, zone, who),
  ),
  method(".atZone", ["Instant", "LocalDateTime"], "t zone", "t as a ZonedDateTime.", atZone),
  method(".atOffset", ["Instant", "LocalDateTime"], "t offset", "t as an OffsetDateTime.", atZone),
  method(
    ".withZoneSameInstant",
    ["ZonedDateTime"],
    "t zone",
    "t as clocks in another zone show it.",
    atZone,
  ),
  member(
    ".format",
    "t formatter",
    "The text of t in a formatter's pattern; either may come first.",
    format,
  ),
  member(
    ".withZone",
    "formatter zone",
    "A formatter that shows instants in zone.",
    (who, formatter, zone) =>
      new Formatter(who, javaFormatter(who, formatter).pattern, javaZone(who, zone)),
  ),
  ...(["Days", "Hours", "Minutes", "Millis", "Nanos"] as const).map((unit) =>
    member(
      `.to${unit}`,
      "duration",
      `The whole ${unit.toLowerCase()} in a duration.`,
      (who, d) => asLong(who, javaDuration(who, d).nanos / BigInt(UNITS[unit]), d),
    )
  ),
  ...[".toSeconds", ".getSeconds"].map((name) =>
    member(
      name,
      "duration",
      "The seconds in a duration, rounded down.",
      (who, d) => floored(who, javaDuration(who, d), "Seconds"),
    )
  ),
  member(
    ".isNegative",
    "duration",
    "Whether a duration runs backward.",
    (who, d) => javaDuration(who, d).nanos < 0,
  ),
  member(".abs", "duration", "A duration without its sign.", (who, d) => {
    const { nanos } = javaDuration(who, d);
    return new Duration(nanos < 0 ? -nanos : nanos);
  }),
];
