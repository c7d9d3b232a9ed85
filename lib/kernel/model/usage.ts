/** What models were asked and what they used, counted as calls end and never from events. */

import type { Money, Spend, TokenUsage, Usage, UsageRow } from "../outcome.ts";
import type { CallResult, ModelUsage } from "../provider_port.ts";

/** Whom a call is attributed to. */
export interface ModelIdentity {
  readonly alias: string;
  readonly revision: string;
  /** The model's selector, when it is safe to publish. */
  readonly resolvedModel?: string;
}

const FIELDS = ["input", "output", "cacheCreation", "cacheRead", "costMicrousd"] as const;

class Tally {
  calls = 0;
  successful = 0;
  reported = 0;
  missing = 0;
  /** Whether every report had both token counts, and a cost. */
  counted = true;
  priced = true;
  overflow = false;
  readonly sums: { -readonly [K in keyof ModelUsage]: number } = {};

  add(result: CallResult): void {
    this.calls++;
    if (result.ok) this.successful++;
    const usage = result.usage ?? {};
    const present = FIELDS.filter((field) => usage[field] !== undefined);
    if (present.length === 0) {
      // A request that was refused or never sent has no usage to miss.
      if (result.ok || result.dispatch === "unknown") this.missing++;
      return;
    }
    this.reported++;
    this.counted &&= usage.input !== undefined && usage.output !== undefined;
    this.priced &&= usage.costMicrousd !== undefined;
    for (const field of present) {
      const sum = (this.sums[field] ?? 0) + usage[field]!;
      this.overflow ||= sum > Number.MAX_SAFE_INTEGER;
      this.sums[field] = Math.min(sum, Number.MAX_SAFE_INTEGER);
    }
  }

  row(): UsageRow {
    const costKnown = this.priced && this.missing === 0;
    return {
      calls: this.calls,
      successful_calls: this.successful,
      usage_calls: this.reported,
      missing_usage_calls: this.missing,
      usage_overflow: this.overflow,
      usage: tokenUsage(costKnown ? this.sums : { ...this.sums, costMicrousd: undefined }),
    };
  }

  spend(): Spend {
    if (this.overflow) return { state: "overflow" };
    if (this.missing > 0 || !this.counted) return { state: "incomplete" };
    if (this.reported === 0) return { state: "empty" };
    const [input, output] = [this.sums.input!, this.sums.output!];
    if (!this.priced) return { state: "unpriced", input, output };
    return { state: "available", input, output, total_cost: usd(this.sums.costMicrousd!) };
  }
}

/** The usage rows of one run, or of one round of connectivity probes. */
export class ModelAccounts {
  readonly #total = new Tally();
  readonly #byAlias = new Map<string, { revision: string; tally: Tally }>();
  readonly #byModel = new Map<string, Tally>();
  #unattributed = 0;

  /** Counts one call that was handed to a provider. */
  record({ alias, revision, resolvedModel }: ModelIdentity, result: CallResult): void {
    this.#total.add(result);
    if (!this.#byAlias.has(alias)) this.#byAlias.set(alias, { revision, tally: new Tally() });
    this.#byAlias.get(alias)!.tally.add(result);
    if (resolvedModel === undefined) return void this.#unattributed++;
    if (!this.#byModel.has(resolvedModel)) this.#byModel.set(resolvedModel, new Tally());
    this.#byModel.get(resolvedModel)!.add(result);
  }

  report(): Pick<
    Usage,
    "llm_usage" | "llm_usage_by_model" | "unattributed_model_calls" | "llm_spend"
  > {
    return {
      llm_usage: sorted(this.#byAlias).map(([alias, { revision, tally }]) => (
        { alias, installation_revision: revision, ...tally.row() }
      )),
      llm_usage_by_model: sorted(this.#byModel).map(([resolved_model, tally]) => (
        { resolved_model, ...tally.row() }
      )),
      unattributed_model_calls: this.#unattributed,
      llm_spend: this.#total.spend(),
    };
  }
}

/** `usage` as envelopes and events write it, with unknown counts left out. */
export function tokenUsage(usage: ModelUsage): TokenUsage {
  const { input, output, cacheCreation, cacheRead, costMicrousd } = usage;
  return {
    ...input !== undefined && { input },
    ...output !== undefined && { output },
    ...cacheCreation !== undefined && { cache_creation: cacheCreation },
    ...cacheRead !== undefined && { cache_read: cacheRead },
    ...costMicrousd !== undefined && { total_cost: usd(costMicrousd) },
  };
}

function usd(microunits: number): Money {
  return { currency: "USD", microunits };
}

function sorted<T>(map: Map<string, T>): [string, T][] {
  return [...map].sort(([a], [b]) => a < b ? -1 : 1);
}
