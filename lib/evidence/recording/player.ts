/** Stands in for a run's providers and clock, and gives it what a recording holds. */

import { providerSubject, PtcError } from "../../config/diagnostic.ts";
import { canonicalJson, parseJson } from "../../json/mod.ts";
import type { Call, CallResult, Quote } from "../../kernel/provider_port.ts";
import type { Timer } from "../../kernel/timeline.ts";
import { nearestDifference } from "./difference.ts";
import type { Entry, Request } from "./format.ts";
import { Tape } from "./tape.ts";

/** Something that the run waits for: the recording's next entry under `key`. */
interface Wait {
  readonly key: string;
  readonly call?: Call;
  take(entry: Entry): void;
}

const INTERRUPT = waitKey({ type: "interrupt" });
const NEVER = new Promise<never>(() => {});

function requestKey({ alias, name, payload }: Call | Request): string {
  return `${alias} ${name} ${canonicalJson(parseJson(payload))}`;
}

function waitKey(entry: Entry): string {
  return `${entry.type} ${"id" in entry ? entry.id : "of" in entry ? entry.of : ""}`;
}

/**
 * Of all that the idle run waits for, it gives what came first in the recording. The recorded
 * program so sees the recorded order, and a changed one is never left waiting for a turn.
 */
export class Player extends Tape {
  /** By key, the requests not yet made and the places of the entries not yet given; last first. */
  readonly #requests: Map<string, Request[]>;
  readonly #places: Map<string, number[]>;
  /** The recorded id of each of the run's calls. */
  readonly #ids = new Map<number, number>();
  readonly #waits = new Set<Wait>();
  /** Where to look for the next clock reading, and how often that one has been read. */
  #clock = { place: 0, reads: 0 };
  #lastReading: { at: number; realAt: number };

  constructor(
    private readonly entries: readonly Entry[],
    startedAt: number,
    private readonly run: AbortController,
  ) {
    super();
    const requests = entries.filter((entry) => entry.type === "request");
    this.#requests = Map.groupBy(requests.reverse(), requestKey);
    this.#places = Map.groupBy([...entries.keys()].reverse(), (place) => waitKey(entries[place]));
    this.#lastReading = { at: startedAt, realAt: Date.now() };
    this.#waits.add({ key: INTERRUPT, take: () => run.abort() });
  }

  /** The readings that followed the latest entry given. Past them, time goes on from the last. */
  now(): number {
    const clock = this.#clock;
    while (this.entries[clock.place]?.type === "request") clock.place++;
    const entry = this.entries[clock.place];
    const realAt = Date.now();
    const last = this.#lastReading;
    if (entry?.type !== "clock") return last.at + realAt - last.realAt;
    if (++clock.reads >= entry.reads) this.#clock = { place: clock.place + 1, reads: 0 };
    this.#lastReading = { at: entry.at, realAt };
    return entry.at;
  }

  /** It expires where the recorded one did, without waiting, and otherwise never. */
  timer(name: number | string): Timer {
    return (take) => {
      const of = typeof name === "number" ? this.#ids.get(name) ?? name : name;
      const wait = this.#wait({ key: waitKey({ type: "timeout", of }), take });
      return () => void this.#waits.delete(wait);
    };
  }

  quote(call: Call): Promise<Quote | null> {
    return this.#answer("quote", call).then((entry) => entry.quote);
  }

  call(call: Call): Promise<CallResult> {
    return this.#answer("answer", call).then((entry) => entry.result);
  }

  cancel(_runId: string, callId: number): void {
    for (const wait of this.#waits) if (wait.call?.callId === callId) this.#waits.delete(wait);
  }

  /** A run that was interrupted as it computed never becomes idle, so it is stopped at a pause. */
  onPause(): void {
    const allAsked = this.#requests.values().every(({ length }) => length === 0);
    if (allAsked && this.#earliest()?.wait.key === INTERRUPT) this.run.abort();
  }

  #earliest(): { wait: Wait; place: number } | undefined {
    let first: { wait: Wait; place: number } | undefined;
    for (const wait of this.#waits) {
      const place = this.#places.get(wait.key)?.at(-1) ?? Infinity;
      if (place < (first?.place ?? Infinity)) first = { wait, place };
    }
    return first;
  }

  protected step(): boolean {
    if (this.run.signal.aborted) return false;
    const first = this.#earliest();
    if (!first) {
      const stuck = [...this.#waits].find((wait) => wait.call);
      if (stuck) this.#miss(stuck.call!, unanswered(stuck));
      return false;
    }
    const { wait, place } = first;
    this.#places.get(wait.key)!.pop();
    this.#waits.delete(wait);
    // Time does not go back for a changed program that takes its answers in another order.
    if (place >= this.#clock.place) this.#clock = { place: place + 1, reads: 0 };
    wait.take(this.entries[place]);
    return true;
  }

  #answer<Type extends "quote" | "answer">(type: Type, call: Call) {
    const id = this.#ids.get(call.callId) ?? this.#requests.get(requestKey(call))?.pop()?.id;
    if (id === undefined) {
      this.#miss(call, this.#unknown(call));
      return NEVER;
    }
    this.#ids.set(call.callId, id);
    return new Promise<Entry & { type: Type }>((take) =>
      this.#wait({ key: `${type} ${id}`, call, take: take as Wait["take"] })
    );
  }

  #wait(wait: Wait): Wait {
    this.#waits.add(wait);
    this.wake();
    return wait;
  }

  #unknown(call: Call): string {
    if (this.#requests.has(requestKey(call))) {
      return "The recorded run made this request fewer times.";
    }
    const taken = new Set(this.#ids.values());
    const alike = this.entries.filter((entry): entry is Request =>
      entry.type === "request" && entry.alias === call.alias && entry.name === call.name
    ).sort((a, b) => Number(taken.has(a.id)) - Number(taken.has(b.id)));
    if (alike.length === 0) return "The recorded run made no such call.";
    return nearestDifference(call.payload, alike.map(({ payload }) => payload));
  }

  #miss(call: Call, detail: string): void {
    this.run.abort(
      new PtcError("replay_fixture_missing", {
        message: `the recording holds no answer to this call of ${call.name}`,
        subject: providerSubject(call, "execution"),
        detail,
        remedy: "Undo the change to the application or its input, or record the run again.",
      }),
    );
  }
}

function unanswered({ key }: Wait): string {
  return key.startsWith("quote")
    ? "The recorded run made no reservation for it: it had no token or cost budget, or gave up."
    : "The recorded run made this request too, but went on without an answer.";
}
