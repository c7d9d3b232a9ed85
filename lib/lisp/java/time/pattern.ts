/** DateTimeFormatter patterns, with English names. */

import { chargeText, spend, type Value } from "../../core.ts";
import { outOfDomain, wrongClass } from "../member.ts";
import {
  civilDate,
  clampedDayNumber,
  dayOfYear,
  MONTHS,
  padded,
  SECOND,
  validTime,
  weekday,
  WEEKDAYS,
} from "./calendar.ts";
import { Moment, type MomentClass } from "./moment.ts";
import { fractionNanos } from "./parse.ts";
import { JavaValue } from "./values.ts";
import { fixedZone, offsetText, parseOffset, type Zone } from "./zone.ts";

/** Fixed text, or a field's letter and how often it is repeated. */
type Token = string | { letter: string; count: number; needs: "date" | "time" | "zone" };

const MAX_PATTERN_LENGTH = 256;
const FIELD =
  /^(?:[yu]{1,9}|M{1,4}|L{1,4}|E{1,4}|D{1,3}|dd?|HH?|hh?|mm?|ss?|QQ?|S{1,9}|a|X{1,3}|x{1,3}|Z{1,3}|VV)$/;
const HALVES = ["AM", "PM"];

/** Programs make the same formatter once per row. */
let latest = { pattern: "", tokens: [] as Token[] };

function tokenize(who: string, pattern: string): Token[] {
  const refusal = () =>
    outOfDomain(
      who,
      "a short pattern of y M d D E Q H h m s S a X x Z VV, with other letters in 'quotes'",
      pattern,
    );
  if (pattern.length > MAX_PATTERN_LENGTH) throw refusal();
  spend(pattern.length * 16);
  return (pattern.match(/'(?:[^']|'')*'|([a-zA-Z])\1*|[^]/g) ?? []).map((token) => {
    if (FIELD.test(token)) {
      const letter = token[0].replace("u", "y").replace("L", "M");
      const needs = /[XxZV]/.test(letter) ? "zone" : /[yMdDEQ]/.test(letter) ? "date" : "time";
      return { letter, count: token.length, needs };
    }
    if (/^[a-zA-Z[\]{}#]|^'$/.test(token)) throw refusal();
    return token[0] === "'" ? token.slice(1, -1).replaceAll("''", "'") || "'" : token;
  });
}

/** A `DateTimeFormatter`. */
export class Formatter extends JavaValue {
  readonly type = "DateTimeFormatter";
  private readonly tokens: Token[];

  constructor(who: string, readonly pattern: string, readonly zone?: Zone) {
    super();
    if (pattern !== latest.pattern) latest = { pattern, tokens: tokenize(who, pattern) };
    this.tokens = latest.tokens;
  }

  text(): string {
    return this.pattern;
  }

  /** The text of `moment`, which must have every field of the pattern. */
  format(who: string, moment: Moment): string {
    if (this.zone && moment.isDatetime()) moment = moment.convert("ZonedDateTime", this.zone);
    chargeText(this.pattern.length * 4);
    spend(this.tokens.length * 4);
    return this.tokens.map((token) => {
      if (typeof token === "string") return token;
      const has = token.needs === "zone" ? moment.zone : moment.type !== "Instant" &&
        (moment.type !== "LocalDate" || token.needs === "date");
      if (has) return writeField(token.letter, token.count, moment);
      throw outOfDomain(
        who,
        `a value with the field ${token.letter} (see .atZone and .atStartOfDay)`,
        moment,
      );
    }).join("");
  }

  /** The moment of class `type` that `text` spells. */
  parse(who: string, type: MomentClass, text: string): Moment {
    const fields = this.readFields(text);
    const moment = fields && resolve(type, fields, this.zone);
    if (moment) return moment;
    throw outOfDomain(who, `a whole ${type} written as "${this.pattern}"`, text);
  }

  private readFields(text: string): Record<string, number> | undefined {
    spend(this.tokens.length * 16);
    const fields: Record<string, number> = {};
    let rest = text;
    for (const token of this.tokens) {
      const [found, value] = typeof token === "string"
        ? [token, 0]
        : readField(token.letter, token.count, rest);
      if (found === undefined || !rest.startsWith(found)) return undefined;
      if (typeof token !== "string") fields[token.letter.replace(/[xZ]/, "X")] = value;
      rest = rest.slice(found.length);
    }
    return rest === "" ? fields : undefined;
  }
}

function namesOf(letter: string, count: number): string[] | undefined {
  if (letter === "a") return HALVES;
  const names = letter === "E" ? WEEKDAYS : letter === "M" && count > 2 ? MONTHS : undefined;
  return count === 4 ? names : names?.map((name) => name.slice(0, 3));
}

function fieldValue(letter: string, { day, nano }: Moment): number {
  const date = civilDate(day);
  const seconds = Math.floor(nano / SECOND);
  const hour = Math.floor(seconds / 3600);
  switch (letter) {
    case "y":
      return date.year;
    case "Q":
      return Math.ceil(date.month / 3);
    case "M":
      return date.month;
    case "d":
      return date.day;
    case "D":
      return dayOfYear(day);
    case "E":
      return weekday(day);
    case "a":
      return hour < 12 ? 1 : 2;
    case "H":
      return hour;
    case "h":
      return hour % 12 || 12;
    case "m":
      return Math.floor(seconds / 60) % 60;
    default:
      return seconds % 60;
  }
}

function writeField(letter: string, count: number, moment: Moment): string {
  if (letter === "S") return padded(moment.nano % SECOND, 9).slice(0, count);
  if (letter === "V") return moment.zone!.id;
  if ("XxZ".includes(letter)) {
    if (letter === "X" && moment.offset === 0) return "Z";
    const text = offsetText(moment.offset).replace("Z", "+00:00").slice(0, 6);
    if (letter !== "Z" && count === 3) return text;
    return text.replace(letter !== "Z" && count === 1 ? /:(?:00)?/ : ":", "");
  }
  const value = fieldValue(letter, moment);
  const digits = padded(Math.abs(letter === "y" && count === 2 ? value % 100 : value), count);
  return namesOf(letter, count)?.[value - 1] ?? (value < 0 ? `-${digits}` : digits);
}

/** The text that a field takes from the start of `rest`, and its value. */
function readField(letter: string, count: number, rest: string): [string | undefined, number] {
  const names = namesOf(letter, count);
  if (names) {
    const index = names.findIndex((name) => rest.startsWith(name));
    return [names[index], index + 1];
  }
  if ("XxZV".includes(letter)) {
    const found = /^(?:Z|[+-]\d\d(?::?\d\d)?)/.exec(rest)?.[0];
    return [found, parseOffset(found ?? "") ?? NaN];
  }
  const most = letter === "D" ? 3 : count > 1 || letter === "S" ? count : letter === "y" ? 9 : 2;
  const digits = /^\d*/.exec(rest.slice(0, most))![0];
  const value = letter === "S"
    ? fractionNanos(digits)
    : +digits + (letter === "y" && count === 2 ? 2000 : 0);
  return [digits.length < count ? undefined : digits, value];
}

function resolve(
  type: MomentClass,
  fields: Record<string, number>,
  zone?: Zone,
): Moment | undefined {
  const { y, M, d, D, E, H, h, a, m = 0, s = 0, S = 0, X } = fields;
  const exists = D === undefined ? M >= 1 && M <= 12 && d >= 1 && d <= 31 : D >= 1;
  // As in Java, a day past the end of a short month means its last.
  const day = D === undefined ? clampedDayNumber(y, M, d) : clampedDayNumber(y, 1, 1) + D - 1;
  if (!exists || civilDate(day).year !== y || E && E !== weekday(day)) return undefined;
  const nano = validTime(H ?? (h <= 12 ? h % 12 + (a - 1) * 12 : NaN), m, s, S);
  if (type === "LocalDate") {
    return H !== undefined && Number.isNaN(nano) ? undefined : new Moment(type, day);
  }
  if (Number.isNaN(nano + (X ?? 0))) return undefined;
  if (type === "LocalDateTime") return new Moment(type, day, nano);
  const offset = X ?? zone?.offsetFor(day, nano);
  if (offset === undefined) return undefined;
  return new Moment(type, day, nano, offset).convert(type, zone ?? fixedZone(offset));
}

/** An argument for a `DateTimeFormatter` parameter. */
export function javaFormatter(who: string, value: Value): Formatter {
  if (value instanceof Formatter) return value;
  throw wrongClass(who, "a formatter from DateTimeFormatter/ofPattern", value);
}
