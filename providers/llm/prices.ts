/** A model's rates, from its installation or the bundled catalog, and the costs that follow. */

import type { ModelPrice } from "@pydantic/genai-prices";
import type { Pricing } from "../../lib/config/installation.ts";
import type { ModelUsage } from "../../lib/kernel/provider_port.ts";
import type { Target } from "./address.ts";
import { charge, decimalOf, microunits } from "./money.ts";

/** The rates for a prompt of `inputTokens` at a time; null when they are unknown. */
export type Tariff = (inputTokens: number, time: number) => Pricing | null;

/** A tier's price applies to every token of a call whose prompt passes its start. */
function rate(price: ModelPrice[string], inputTokens: number): string | undefined {
  if (typeof price !== "object") return price?.toString();
  const reached = price.tiers.filter((tier) => inputTokens > tier.start);
  return String(reached.sort((a, b) => b.start - a.start)[0]?.price ?? price.base);
}

/** The model's catalog rates, or null when the catalog does not list it. */
export async function catalogTariff({ route, model }: Target): Promise<Tariff | null> {
  if (route.catalog === undefined) return null;
  const { calcPrice } = await import("@pydantic/genai-prices");
  const lookUp = (time: number) =>
    calcPrice({}, model, { providerId: route.catalog, timestamp: new Date(time) })?.model_price;
  if (!lookUp(Date.now())) return null;
  return (inputTokens, time) => {
    const prices = lookUp(time) ?? {};
    const read = (name: string) => rate(prices[`${name}_mtok`], inputTokens);
    const [input, output] = [read("input"), read("output")];
    if (input === undefined || output === undefined) return null;
    // Not every vendor says how much of the output was reasoning, so the dearer rate covers all.
    const reasoning = read("output_reasoning") ?? output;
    return {
      input,
      output: Number(reasoning) > Number(output) ? reasoning : output,
      cache_read: read("cache_read"),
      cache_write: read("cache_write"),
    };
  };
}

/** What `usage` costs, with each input token charged once; undefined when that is unknown. */
export function costOf(usage: ModelUsage, rates: Pricing | null): number | undefined {
  const { input, output, cacheRead = 0, cacheCreation = 0 } = usage;
  if (!rates || input === undefined || output === undefined) return undefined;
  const lines: [number, string][] = [
    [Math.max(0, input - cacheRead - cacheCreation), rates.input],
    [cacheRead, rates.cache_read ?? rates.input],
    [cacheCreation, rates.cache_write ?? rates.input],
    [output, rates.output],
  ];
  return microunits(lines.map(([tokens, price]) => charge(tokens, decimalOf(price)!)));
}

/** The most that a call of at most these sizes can cost at any of `times`; null when unknown. */
export function dearestCost(
  tariff: Tariff,
  { input, output }: { readonly input: number; readonly output: number },
  options: { readonly times: readonly number[]; readonly writesCache: boolean },
): number | null {
  const splits = [{}, { cacheRead: input }, options.writesCache ? { cacheCreation: input } : {}];
  const costs = options.times.flatMap((time) => {
    const rates = tariff(input, time);
    return splits.map((split) => costOf({ input, output, ...split }, rates) ?? Infinity);
  });
  const dearest = Math.max(...costs);
  return dearest === Infinity ? null : dearest;
}
