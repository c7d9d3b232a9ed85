import { LispError, type Value } from "../../core.ts";
import { wrongClass } from "../member.ts";
import { civilDate, DAY, MONTHS, padded, SECOND, weekday, WEEKDAYS } from "./calendar.ts";
import { JavaValue } from "./values.ts";
import { fixedZone, offsetText, type Zone } from "./zone.ts";

/** The classes with a date, a time and an offset. */
export const ZONED = ["OffsetDateTime", "ZonedDateTime"] as const;
/** The classes with a calendar date and a clock time. */
export const TIMED = ["LocalDateTime", ...ZONED] as const;
/** The classes that name one point in time. */
const PLACED = ["Instant", ...ZONED] as const;
/** The classes with a clock time. */
export const CLOCKED = ["Instant", ...TIMED] as const;
/** The classes with a calendar date. */
export const DATED = ["LocalDate", ...TIMED] as const;
/** The classes of java.time, which leaves out java.util.Date. */
export const MODERN = ["Instant", ...DATED] as const;
export type MomentClass = typeof MODERN[number] | "Date";

/** Java's years stop short of a billion. */
const MAX_DAY = 365_241_780_471;
const MIN_DAY = -365_243_219_162;

/** A date or a time of any class: a local day and time, and their offset from UTC in seconds. */
export class Moment extends JavaValue {
  declare readonly type: MomentClass;
  declare readonly day: number;
  /** Nanoseconds since midnight. */
  declare readonly nano: number;
  declare readonly offset: number;
  declare readonly zone: Zone | undefined;

  /** A `nano` outside one day carries into others. */
  constructor(type: MomentClass, day: number, nano = 0, offset = 0, zone?: Zone) {
    super();
    const carries = !(nano >= 0 && nano < DAY);
    this.type = type;
    this.nano = carries ? (nano % DAY + DAY) % DAY : nano + 0;
    this.day = carries ? day + (nano - this.nano) / DAY : day + 0;
    this.offset = offset;
    this.zone = zone;
    if (!(this.day >= MIN_DAY && this.day <= MAX_DAY)) {
      throw new LispError("java_domain_error", `the year of a ${type} must have at most 9 digits`);
    }
  }

  /** The same point in time as another class, seen from `zone` or else from UTC. */
  convert(type: MomentClass, zone?: Zone): Moment {
    const nano = this.nano - this.offset * SECOND;
    const offset = zone?.offsetAt(this.day, nano) ?? 0;
    const kept = type === "OffsetDateTime" ? fixedZone(offset) : zone;
    return new Moment(type, this.day, nano + offset * SECOND, offset, kept);
  }

  /** Another local day and time in this zone. One that the clocks skip moves forward. */
  withLocal(day: number, nano: number): Moment {
    if (!this.zone) return new Moment(this.type, day, nano);
    const offset = this.zone.offsetFor(day, nano, this.offset);
    return new Moment(this.type, day, nano, offset).convert(this.type, this.zone);
  }

  /** Nanoseconds from here to `other`. */
  until(other: Moment): bigint {
    const nanos = other.nano - this.nano - (other.offset - this.offset) * SECOND;
    const days = other.day - this.day;
    // A hundred days of nanoseconds are still a safe integer.
    return Math.abs(days) < 100
      ? BigInt(days * DAY + nanos)
      : BigInt(days) * BigInt(DAY) + BigInt(nanos);
  }

  /** Negative, zero or positive as this is earlier than, at, or later than `other`. */
  order(other: Moment): number {
    const nanos = this.nano - other.nano - (this.offset - other.offset) * SECOND;
    const difference = (this.day - other.day) * DAY + nanos;
    return difference < 0 ? -1 : difference > 0 ? 1 : 0;
  }

  override compareTo(other: this): number {
    return this.order(other) || Math.sign(this.offset - other.offset);
  }

  override isDatetime(): boolean {
    return this.type !== "LocalDate" && this.type !== "LocalDateTime";
  }

  text(): string {
    if (this.type !== "Date") return this.json();
    const { year, month, day } = civilDate(this.day);
    const names = `${WEEKDAYS[weekday(this.day) - 1].slice(0, 3)} ${MONTHS[month - 1].slice(0, 3)}`;
    return `${names} ${padded(day)} ${clockText(this.nano).slice(0, 8)} UTC ${year}`;
  }

  override json(): string {
    const { year, month, day } = civilDate(this.day);
    const sign = year < 0 ? "-" : year > 9999 ? "+" : "";
    const date = `${sign}${padded(Math.abs(year), 4)}-${padded(month)}-${padded(day)}`;
    if (this.type === "LocalDate") return date;
    const clock = clockText(this.nano);
    if (this.type === "Instant" || this.type === "Date") return `${date}T${clock}Z`;
    const local = `${date}T${clock.replace(/:00$/, "")}`;
    if (!this.zone) return local;
    const offset = offsetText(this.offset);
    return local + offset + (this.zone.id === offset ? "" : `[${this.zone.id}]`);
  }
}

function clockText(nano: number): string {
  const seconds = Math.floor(nano / SECOND);
  const clock = `${padded(seconds / 3600 | 0)}:${padded(seconds / 60 % 60 | 0)}:${
    padded(seconds % 60)
  }`;
  return nano % SECOND === 0
    ? clock
    : `${clock}.${padded(nano % SECOND, 9).replace(/(?:000)+$/, "")}`;
}

/** The moment that is `nanos` after the start of 1970 in UTC. */
export function sinceEpoch(type: MomentClass, nanos: bigint): Moment {
  return new Moment(type, Number(nanos / BigInt(DAY)), Number(nanos % BigInt(DAY)));
}

/** An argument that must be of one of `classes`. */
export function javaMoment(who: string, value: Value, classes: readonly MomentClass[]): Moment {
  if (value instanceof Moment) {
    for (let i = 0; i < classes.length; i++) if (classes[i] === value.type) return value;
  }
  throw wrongClass(who, classes.join(" or "), value);
}

/** The classes that time can be measured to from `start`: those that have all it has. */
export function endClasses(start: Moment): readonly MomentClass[] {
  if (start.type === "Instant") return PLACED;
  return start.zone ? ZONED : start.type === "LocalDate" ? DATED : ["LocalDateTime"];
}
