/**
 * The proleptic Gregorian calendar on day numbers, which count from 1970-01-01. Plain integers
 * cover Java's whole range of years, and are many times faster than Temporal's objects.
 */

/** In nanoseconds, as `DAY` is. */
export const SECOND = 1e9;
export const DAY = 86_400 * SECOND;

export const MONTHS = [
  "January",
  "February",
  "March",
  "April",
  "May",
  "June",
  "July",
  "August",
  "September",
  "October",
  "November",
  "December",
];
export const WEEKDAYS = [
  "Monday",
  "Tuesday",
  "Wednesday",
  "Thursday",
  "Friday",
  "Saturday",
  "Sunday",
];

type CivilDate = { year: number; month: number; day: number };

/** The number of a day. Months past 12 or below 1 carry into other years. */
export function dayNumber(year: number, month: number, day: number): number {
  // In a year that starts in March the leap day comes last.
  const shifted = year + Math.floor((month - 3) / 12);
  const sinceMarch = month - 3 - (shifted - year) * 12;
  const leapDays = Math.floor(shifted / 4) - Math.floor(shifted / 100) + Math.floor(shifted / 400);
  return shifted * 365 + leapDays + Math.floor((153 * sinceMarch + 2) / 5) + day - 719_469;
}

/** The date of a day number. */
export function civilDate(number: number): CivilDate {
  let year = Math.floor((number + 719_470) / 365.2425);
  if (dayNumber(year, 3, 1) > number) year--;
  const days = number - dayNumber(year, 3, 1);
  const sinceMarch = Math.floor((5 * days + 2) / 153);
  const day = days - Math.floor((153 * sinceMarch + 2) / 5) + 1;
  return sinceMarch < 10
    ? { year, month: sinceMarch + 3, day }
    : { year: year + 1, month: sinceMarch - 9, day };
}

/** The days in a month. */
export function monthLength(year: number, month: number): number {
  return dayNumber(year, month + 1, 1) - dayNumber(year, month, 1);
}

/** Like {@linkcode dayNumber}, but a day past the month's end means its last. */
export function clampedDayNumber(year: number, month: number, day: number): number {
  return dayNumber(year, month, Math.min(day, monthLength(year, month)));
}

/** The day number of a date, or NaN if the calendar has no such date. */
export function validDay(year: number, month: number, day: number): number {
  const exists = month >= 1 && month <= 12 && day >= 1 &&
    (day <= 28 || day <= monthLength(year, month));
  return exists ? dayNumber(year, month, day) : NaN;
}

/** The nanoseconds since midnight, or NaN if the clock has no such time. */
export function validTime(hour: number, minute: number, second: number, nano = 0): number {
  const exists = hour < 24 && minute < 60 && second < 60 && nano < SECOND &&
    Math.min(hour, minute, second, nano) >= 0;
  return exists ? ((hour * 60 + minute) * 60 + second) * SECOND + nano : NaN;
}

/** From 1 for Monday to 7. */
export function weekday(number: number): number {
  return number + 4 - Math.floor((number + 3) / 7) * 7 | 0;
}

/** From 1 for the first of January. */
export function dayOfYear(number: number): number {
  return number - dayNumber(civilDate(number).year, 1, 0);
}

/** `n` with zeros in front. */
export function padded(n: number, width = 2): string {
  return String(n).padStart(width, "0");
}
