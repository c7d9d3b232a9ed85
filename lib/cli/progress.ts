/** One line on the terminal that tells how a long run is getting on. */

import { LLM_CAPABILITY } from "../kernel/model/request.ts";
import type { TokenUsage, TraceEvent } from "../kernel/outcome.ts";
import type { ProviderDescription } from "../kernel/provider_port.ts";
import { atDeadline } from "../lisp/runtime/deadline.ts";
import { printStatus } from "./terminal.ts";

/** A run that ends sooner shows nothing. */
const QUIET_MS = 1000;
const REFRESH_MS = 200;

export class Progress {
  readonly #startedAt = Date.now();
  /** The calls worth showing: those to providers, not the kernel's own. */
  readonly #tools: ReadonlySet<string>;
  /** By call, what the run is waiting for. */
  readonly #open = new Map<string, string>();
  #turns = 0;
  #tokens = 0;
  #microunits = 0;
  /** Whether some call had no known cost, which makes the sum a lower bound. */
  #unpriced = false;
  #shown = false;
  #disarm = atDeadline(this.#startedAt + QUIET_MS, () => this.#show());

  constructor(providers: readonly ProviderDescription[]) {
    this.#tools = new Set(providers.flatMap((one) => one.capabilities.map(({ name }) => name)));
  }

  see({ type, data }: TraceEvent): void {
    const [id, name] = [data.capability_id as string, data.name as string];
    if (!this.#tools.has(name)) return;
    const isModel = name === LLM_CAPABILITY.name;
    if (type === "capability-started") {
      this.#open.set(id, isModel ? `asking ${data.alias}` : `calling ${name}`);
      if (isModel) this.#turns++;
    } else if (type === "capability-stopped") {
      this.#open.delete(id);
      if (!isModel) return;
      const { input = 0, output = 0, total_cost } = (data.usage ?? {}) as TokenUsage;
      this.#tokens += input + output;
      this.#microunits += total_cost?.microunits ?? 0;
      this.#unpriced ||= !total_cost;
    }
  }

  /** Leaves the line empty, for the result or an error. */
  [Symbol.dispose](): void {
    this.#disarm();
    if (this.#shown) printStatus("");
  }

  #show(): void {
    const [awaited = "running", ...others] = this.#open.values();
    const cost = `$${(this.#microunits / 1e6).toFixed(this.#microunits < 100 ? 6 : 4)}`;
    const parts = [
      `${Math.floor((Date.now() - this.#startedAt) / 1000)}s`,
      this.#turns && `turn ${this.#turns}`,
      others.length ? `${awaited} and ${others.length} more` : awaited,
      this.#tokens && `${this.#tokens} tokens`,
      this.#microunits && (this.#unpriced ? `at least ${cost}` : cost),
    ];
    printStatus(parts.filter(Boolean).join(" | "));
    this.#shown = true;
    this.#disarm = atDeadline(Date.now() + REFRESH_MS, () => this.#show());
  }
}
