/** Exact money: decimals in, whole millionths of a dollar out. */

import { type Decimal, decimal } from "../../lib/json/schema/scalar.ts";

/** The exact value of a non-negative number or decimal text; undefined for anything else. */
export function decimalOf(value: unknown): Decimal | undefined {
  if (typeof value !== "number" && typeof value !== "string") return undefined;
  return /^\d{1,64}(\.\d{1,64})?(e[+-]?\d{1,3})?$/i.test(String(value))
    ? decimal(value)
    : undefined;
}

/** The sum of dollar amounts in microunits, rounded up once; undefined past 2^53 - 1. */
export function microunits(amounts: readonly Decimal[]): number | undefined {
  const exponent = Math.min(-6, ...amounts.map((amount) => amount.exponent));
  const scaled = amounts.map((amount) => amount.digits * 10n ** BigInt(amount.exponent - exponent));
  const unit = 10n ** BigInt(-6 - exponent);
  const total = Number((scaled.reduce((sum, amount) => sum + amount, 0n) + unit - 1n) / unit);
  return Number.isSafeInteger(total) ? total : undefined;
}

/** What `tokens` cost at a rate in dollars per million tokens. */
export function charge(tokens: number, rate: Decimal): Decimal {
  return { digits: BigInt(tokens) * rate.digits, exponent: rate.exponent - 6 };
}
