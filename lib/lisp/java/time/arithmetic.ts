import { isLong } from "../../builtins/scalars/numbers.ts";
import { integer, LispError, type Value } from "../../core.ts";
import { outOfDomain, wrongClass } from "../member.ts";
import { civilDate, clampedDayNumber, DAY } from "./calendar.ts";
import { Moment } from "./moment.ts";
import { Constant, Duration, type Unit, UNITS } from "./values.ts";

/** An argument for a `ChronoUnit` parameter. */
export function javaUnit(who: string, value: Value): Unit {
  if (value instanceof Constant && value.type === "ChronoUnit") return value.name as Unit;
  throw wrongClass(who, "a unit such as ChronoUnit/DAYS", value);
}

/** A duration within Java's range. */
export function duration(nanos: bigint): Duration {
  if (isLong(nanos / BigInt(UNITS.Seconds))) return new Duration(nanos);
  throw new LispError("java_domain_error", "the seconds of a Duration must fit 64 bits");
}

/** The nanoseconds of `unit`. A date has no hours, and an instant or a duration has no calendar. */
function lengthOf(who: string, value: Moment | Duration, unit: Unit): number {
  const length = UNITS[unit];
  const exact = value.type === "Instant" || value.type === "Duration";
  if (value.type === "LocalDate" ? length >= DAY : !exact || length <= DAY) return length;
  const remedy = value.type === "LocalDate"
    ? ".atStartOfDay adds a time"
    : ".atZone adds a calendar";
  throw outOfDomain(who, `a value that has ${unit.toLowerCase()} (${remedy})`, value);
}

/** `value`, `amount` units later. Days and months follow the calendar, shorter units the clock. */
export function shift(
  who: string,
  value: Moment | Duration,
  amount: number | bigint,
  unit: Unit,
): Value {
  const length = lengthOf(who, value, unit);
  if (value instanceof Duration) return duration(value.nanos + BigInt(amount) * BigInt(length));
  if (length < DAY) {
    const nanos = BigInt(amount) * BigInt(length);
    const day = value.day + Number(nanos / BigInt(DAY));
    const moved = new Moment(
      value.type,
      day,
      value.nano + Number(nanos % BigInt(DAY)),
      value.offset,
    );
    return moved.convert(value.type, value.zone);
  }
  if (length < UNITS.Months) {
    return value.withLocal(value.day + Number(amount) * (length / DAY), value.nano);
  }
  const { year, month, day } = civilDate(value.day);
  const months = Number(amount) * (length / UNITS.Months);
  return value.withLocal(clampedDayNumber(year, month + months, day), value.nano);
}

/** The whole units from `start` to `end`. */
export function between(who: string, start: Moment, end: Moment, unit: Unit): number | bigint {
  const length = lengthOf(who, start, unit);
  if (length < DAY) return integer(start.until(end) / BigInt(length));
  const local = start.zone ? end.convert(start.type, start.zone) : end;
  const direction = Math.sign(local.day - start.day);
  const partDay = start.type !== "LocalDate" && (start.nano - local.nano) * direction > 0;
  const day = partDay ? local.day - direction : local.day;
  if (length < UNITS.Months) return Math.trunc((day - start.day) / (length / DAY)) + 0;
  const [from, to] = [start.day, day].map(civilDate).map((d) =>
    (d.year * 12 + d.month) * 32 + d.day
  );
  return Math.trunc((to - from) / 32 / (length / UNITS.Months)) + 0;
}

/** `moment` without the part of its time that is less than `unit`. */
export function truncate(who: string, moment: Moment, unit: Unit): Moment {
  if (UNITS[unit] > DAY) throw outOfDomain(who, "a unit of at most a day", unit);
  return moment.withLocal(moment.day, moment.nano - moment.nano % UNITS[unit]);
}
