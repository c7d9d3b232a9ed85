/** The token and cost ledgers. A call reserves its worst case first, so parallel calls cannot overspend. */

import type { Budget, Usage } from "../outcome.ts";
import type { ModelUsage, Quote } from "../provider_port.ts";
import type { Timer } from "../timeline.ts";
import { Queue, type Waits } from "../waiting.ts";

export type BudgetLimit = "llm_total_tokens" | "llm_cost_microusd";

/** Why a call was not admitted. */
export interface BudgetRefusal {
  readonly limit: BudgetLimit;
  readonly limit_value: number;
  /** What the call would have reserved; null when it could not be bounded. */
  readonly requested: number | null;
  readonly remaining: number;
  /** An earlier call used more than it had reserved, so no later reservation is trusted. */
  readonly overrun: boolean;
}

class Ledger {
  state: Budget["state"] = "available";
  reserved = 0;
  charged = 0;
  refused = 0;

  constructor(
    readonly name: BudgetLimit,
    readonly limit: number,
    readonly quoted: (quote: Quote) => number | null,
    readonly used: (usage: ModelUsage) => number | undefined,
  ) {}

  /** What is left if every open reservation turns out to be free. */
  get balance(): number {
    return this.state === "overrun" ? 0 : Math.max(0, this.limit - this.charged);
  }

  report(): Budget {
    const { state, limit, reserved, charged, refused } = this;
    const remaining = Math.max(0, this.balance - reserved);
    return { state, limit, reserved, charged, remaining, refused };
  }
}

/** Whichever of the two ledgers a run has switched on. */
export class Budgets {
  readonly #tokens?: Ledger;
  readonly #cost?: Ledger;
  readonly #ledgers: Ledger[] = [];
  readonly #queue = new Queue();

  constructor(tokenLimit: number | null, costLimit: number | null) {
    if (tokenLimit !== null) {
      this.#tokens = new Ledger("llm_total_tokens", tokenLimit, (quote) => quote.tokens, tokensOf);
      this.#ledgers.push(this.#tokens);
    }
    if (costLimit !== null) {
      const cost = <T>(of: { costMicrousd?: T }) => of.costMicrousd as T;
      this.#cost = new Ledger("llm_cost_microusd", costLimit, cost, cost);
      this.#ledgers.push(this.#cost);
    }
  }

  /**
   * Reserves `quote` in both ledgers or in neither, and answers with it. A call that would fit but
   * for open reservations waits for them; undefined means that it gave up.
   */
  reserve(
    quote: Quote | null,
    waits: Waits,
    deadline?: Timer,
  ): Quote | BudgetRefusal | Promise<Quote | BudgetRefusal | undefined> {
    return this.#refusal(quote) ??
      this.#queue.enter(() => this.#refusal(quote) ?? this.#take(quote!), waits, deadline);
  }

  /** Returns the reservation of a call that was never dispatched. */
  release(quote: Quote): void {
    for (const ledger of this.#ledgers) ledger.reserved -= ledger.quoted(quote)!;
    this.#queue.advance();
  }

  /** Charges a dispatched call: what it used if it succeeded and says so, else all it reserved. */
  settle(quote: Quote, succeeded: boolean, usage: ModelUsage = {}): void {
    for (const ledger of this.#ledgers) {
      const [bound, used] = [ledger.quoted(quote)!, ledger.used(usage)];
      const overran = used !== undefined && used > bound;
      const known = overran || (succeeded && used !== undefined);
      ledger.charged = Math.min(ledger.charged + (known ? used! : bound), Number.MAX_SAFE_INTEGER);
      if (overran) ledger.state = "overrun";
      else if (!known && ledger.state === "available") ledger.state = "incomplete";
    }
    this.release(quote);
  }

  report(): Usage["llm_budget"] {
    const cost = this.#cost?.report();
    return {
      total_tokens: this.#tokens?.report() ?? null,
      cost: !cost ? null : {
        state: cost.state,
        currency: "USD",
        limit_microusd: cost.limit,
        reserved_microusd: cost.reserved,
        charged_microusd: cost.charged,
        remaining_microusd: cost.remaining,
        refused: cost.refused,
      },
    };
  }

  #refusal(quote: Quote | null): BudgetRefusal | undefined {
    for (const ledger of this.#ledgers) {
      const amount = quote && ledger.quoted(quote);
      const requested = Number.isSafeInteger(amount) && amount! >= 0 ? amount : null;
      const overrun = ledger.state === "overrun";
      if (!overrun && requested !== null && requested <= ledger.balance) continue;
      ledger.refused++;
      const { name: limit, limit: limit_value, balance: remaining } = ledger;
      return { limit, limit_value, requested, remaining, overrun };
    }
  }

  #take(quote: Quote): Quote | undefined {
    const fits = (ledger: Ledger) => ledger.quoted(quote)! <= ledger.balance - ledger.reserved;
    if (!this.#ledgers.every(fits)) return undefined;
    for (const ledger of this.#ledgers) ledger.reserved += ledger.quoted(quote)!;
    return quote;
  }
}

function tokensOf({ input, output }: ModelUsage): number | undefined {
  return input === undefined || output === undefined ? undefined : input + output;
}
