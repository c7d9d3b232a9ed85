import { spend, type Value } from "../../core.ts";
import { outOfDomain, wrongClass } from "../member.ts";
import { padded, SECOND } from "./calendar.ts";
import { JavaValue } from "./values.ts";

/** Temporal, which has the rules of named zones, covers this many days either side of 1970. */
const RULED_DAYS = 99_000_000;

/** A time zone: a fixed offset, or a region with rules. Offsets are seconds ahead of UTC. */
export class Zone extends JavaValue {
  readonly type = "ZoneId";

  constructor(readonly id: string, readonly fixed?: number) {
    super();
  }

  text(): string {
    return this.id;
  }

  /** The offset in force at a UTC day and time. */
  offsetAt(day: number, nano: number): number {
    if (this.fixed !== undefined) return this.fixed;
    spend(200);
    const milliseconds = (ruled(day) * 86_400 + Math.floor(nano / SECOND)) * 1000;
    const instant = Temporal.Instant.fromEpochMilliseconds(milliseconds);
    return instant.toZonedDateTimeISO(this.id).offsetNanoseconds / SECOND;
  }

  /** The offset for a local day and time: `preferred` if that is valid, else the one before a change. */
  offsetFor(day: number, nano: number, preferred?: number): number {
    const isValid = (offset: number) => this.offsetAt(day, nano - offset * SECOND) === offset;
    if (preferred !== undefined && isValid(preferred)) return preferred;
    const before = this.offsetAt(day - 1, nano);
    const after = this.offsetAt(day + 1, nano);
    return before !== after && !isValid(before) && isValid(after) ? after : before;
  }
}

function ruled(day: number): number {
  return Math.max(-RULED_DAYS, Math.min(day, RULED_DAYS));
}

/** An offset as ISO 8601 writes it. */
export function offsetText(offset: number): string {
  if (offset === 0) return "Z";
  const size = Math.abs(offset);
  const minutes = `${offset < 0 ? "-" : "+"}${padded(size / 3600 | 0)}:${
    padded(size / 60 % 60 | 0)
  }`;
  return size % 60 === 0 ? minutes : `${minutes}:${padded(size % 60)}`;
}

/** The zone that always has `offset`. */
export function fixedZone(offset: number): Zone {
  return new Zone(offsetText(offset), offset);
}

/** The offset that `Z`, `+02`, `+0200` or `+02:00` spells. */
export function parseOffset(text: string): number | undefined {
  if (text === "Z" || text === "z") return 0;
  const [, sign, hours, minutes = 0, seconds = 0] =
    /^([+-])(\d\d?)(?::?([0-5]\d)(?::?([0-5]\d))?)?$/.exec(text) ?? [];
  const size = +hours * 3600 + +minutes * 60 + +seconds;
  return size <= 18 * 3600 ? (sign === "-" ? 0 - size : size) : undefined;
}

/** `ZoneId/of`. */
export function zoneNamed(who: string, id: string): Zone {
  const [, prefix, rest] = /^(UTC|GMT|UT|)(.*)$/s.exec(id)!;
  const offset = prefix && !rest ? 0 : parseOffset(rest);
  if (offset !== undefined) {
    return new Zone(prefix + (prefix && !offset ? "" : offsetText(offset)), offset);
  }
  try {
    spend(200);
    if (/^[\w/+-]{1,64}$/.test(id)) return new Zone(new Temporal.ZonedDateTime(0n, id).timeZoneId);
  } catch {
    // Temporal knows no such zone.
  }
  throw outOfDomain(who, 'a time zone such as "UTC", "+02:00" or "Europe/Oslo"', id);
}

/** An argument for a `ZoneId` parameter. */
export function javaZone(who: string, value: Value): Zone {
  if (value instanceof Zone) return value;
  throw wrongClass(who, "a zone from ZoneId/of", value);
}
