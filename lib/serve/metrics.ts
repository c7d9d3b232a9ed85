/** What `/metrics` reports, in Prometheus's text format. No label's value comes from a request. */

import type { RunResult } from "../host/run_result.ts";

const BUCKETS = [0.001, 0.005, 0.025, 0.1, 0.5, 1, 2.5, 5, 10, 30, 60, 300, Infinity];

class Counter extends Map<string, number> {
  add(name: string, amount = 1): void {
    this.set(name, (this.get(name) ?? 0) + amount);
  }
}

class Account {
  running = 0;
  seconds = 0;
  microusd = 0;
  unpriced = 0;
  readonly tokens = { input: 0, output: 0 };
  readonly outcomes = new Counter();
  readonly calls = new Counter();
  /** How many runs took at most each of `BUCKETS`. */
  readonly within = BUCKETS.map(() => 0);

  add({ error, usage }: RunResult, seconds: number): void {
    this.seconds += seconds;
    this.outcomes.add(error?.code ?? "ok");
    for (let i = BUCKETS.length - 1; seconds <= BUCKETS[i]; i--) this.within[i]++;
    if (!usage) return;
    for (const name in usage.capability_calls) this.calls.add(name, usage.capability_calls[name]);
    for (const { usage: used, usage_calls, missing_usage_calls } of usage.llm_usage) {
      this.tokens.input += used.input ?? 0;
      this.tokens.output += used.output ?? 0;
      if (used.total_cost) this.microusd += used.total_cost.microunits;
      else this.unpriced += usage_calls + missing_usage_calls;
    }
  }
}

/** A sample's labels beyond the application's, its value, and a suffix for the family's name. */
type Sample = readonly [labels: string[], value: number, suffix?: string];

export class Metrics {
  readonly #accounts: Map<string, Account>;
  readonly #refused = new Counter();

  constructor(names: readonly string[], private readonly maxRuns: number) {
    this.#accounts = new Map(names.map((name) => [name, new Account()]));
  }

  refused(reason: string): void {
    this.#refused.add(reason);
  }

  /** Returns what to call when the run ends. */
  started(name: string): (result: RunResult) => void {
    const account = this.#accounts.get(name)!;
    const start = performance.now();
    account.running++;
    return (result) => {
      account.running--;
      account.add(result, (performance.now() - start) / 1000);
    };
  }

  render(): string {
    const each = (samples: (account: Account) => Sample[]): Sample[] =>
      [...this.#accounts].flatMap(([name, account]) =>
        samples(account).map(([labels, ...rest]): Sample => [
          [label("application", name), ...labels],
          ...rest,
        ])
      );
    const by = (name: string, counts: Iterable<[string, number]>) =>
      [...counts].map(([value, count]): Sample => [[label(name, value)], count]);
    const durations = ({ within, seconds }: Account): Sample[] => [
      ...BUCKETS.map((bound, i): Sample => [
        [label("le", bound === Infinity ? "+Inf" : String(bound))],
        within[i],
        "_bucket",
      ]),
      [[], seconds, "_sum"],
      [[], within.at(-1)!, "_count"],
    ];
    // deno-fmt-ignore
    return [
      family("ptc_runs_total", "counter", "Finished runs, by ok or their error code.", each((a) => by("outcome", a.outcomes))),
      family("ptc_runs_active", "gauge", "Runs under way.", each((a) => [[[], a.running]])),
      family("ptc_runs_max", "gauge", "The value of --max-runs.", [[[], this.maxRuns]]),
      family("ptc_runs_refused_total", "counter", "Runs that were not admitted.", by("reason", this.#refused)),
      family("ptc_run_duration_seconds", "histogram", "Time from admission to result.", each(durations)),
      family("ptc_capability_calls_total", "counter", "Model and tool calls.", each((a) => by("capability", a.calls))),
      family("ptc_llm_tokens_total", "counter", "Tokens that models reported.", each((a) => by("direction", Object.entries(a.tokens)))),
      family("ptc_llm_cost_usd_total", "counter", "Cost of the model calls that were priced.", each((a) => [[[], a.microusd / 1e6]])),
      family("ptc_llm_unpriced_calls_total", "counter", "Model calls that the cost leaves out.", each((a) => [[[], a.unpriced]])),
      family("process_resident_memory_bytes", "gauge", "Resident memory.", [[[], Deno.memoryUsage().rss]]),
    ].join("");
  }
}

function label(name: string, value: string): string {
  return `${name}=${JSON.stringify(value)}`;
}

function family(name: string, type: string, help: string, samples: readonly Sample[]): string {
  const lines = samples.map(([labels, value, suffix = ""]) =>
    `${name}${suffix}${labels.length ? `{${labels.join(",")}}` : ""} ${value}\n`
  );
  return `# HELP ${name} ${help}\n# TYPE ${name} ${type}\n${lines.join("")}`;
}
