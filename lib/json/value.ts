/** A float whose value is a safe integer, such as `1.0`, which a bare number would not tell from `1`. */
export class WholeFloat {
  constructor(readonly value: number) {}
}

/**
 * A JSON value that loses nothing. Each number has exactly one form:
 * an integer is a `number` when safe and a `bigint` otherwise; a float is a
 * `WholeFloat` when its value is a safe integer and a `number` otherwise.
 *
 * Objects inherit from `Object.prototype`, so read caller-chosen keys with {@linkcode member}.
 * Structured cloning drops `WholeFloat`: send JSON text between threads.
 */
export type Json = null | boolean | string | number | bigint | WholeFloat | Json[] | JsonObject;
export type JsonObject = { [key: string]: Json };

/** `Number.isSafeInteger`, which V8's quicker optimizer leaves as a call. */
export function isSafe(value: unknown): boolean {
  return typeof value === "number" &&
    ((value | 0) === value || Math.floor(value) === value && Math.abs(value) < 2 ** 53);
}

/** The one form of the float `value`. */
export function float(value: number): number | WholeFloat {
  return isSafe(value) ? new WholeFloat(value) : value;
}

/** The one form of the integer `value`. */
export function integer(value: bigint): number | bigint {
  return value <= 9007199254740991n && value >= -9007199254740991n ? Number(value) : value;
}

/** Whether `value` is a plain object, as opposed to an array or an instance of a class. */
export function isJsonObject(value: unknown): value is JsonObject {
  return typeof value === "object" && value !== null &&
    Object.getPrototypeOf(value) === Object.prototype;
}

/** The object's own member `key`, never an inherited one such as `constructor`. */
export function member<T>(object: Readonly<Record<string, T>>, key: string): T | undefined {
  return Object.hasOwn(object, key) ? object[key] : undefined;
}

/** Sets an own member, even one named `__proto__`. */
export function setMember<T>(object: Record<string, T>, key: string, value: T): void {
  if (key !== "__proto__") object[key] = value;
  else {
    const descriptor = { value, enumerable: true, writable: true, configurable: true };
    Object.defineProperty(object, key, descriptor);
  }
}
