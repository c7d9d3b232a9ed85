/** A run's canonical events: numbering, the ceilings on what is retained, and the closing pair. */

import type { Limits } from "../config/limits.ts";
import { canonicalJson, type Json, utf8Length } from "../json/mod.ts";
import type { EventData, TraceEvent } from "./outcome.ts";

export type EventLimit = "normal_event_count" | "normal_event_bytes" | "event_payload_bytes";

export interface EventLogOptions {
  readonly runId: string;
  readonly limits: Pick<Limits, EventLimit>;
  /** False when events are only passed to `onEvent`. */
  readonly retain: boolean;
  readonly onEvent?: (event: TraceEvent) => void;
  /** Told of each event that a ceiling keeps out of the trace. */
  readonly onDrop: (limit: EventLimit) => void;
}

interface Line {
  readonly type: string;
  readonly text: string;
  readonly bytes: number;
}

/**
 * Retains the longest prefix of a run's events that fits. `run-started`, `events-dropped` and
 * `run-stopped` are kept under any ceiling, as a trace cannot be read without them.
 */
export class EventLog {
  readonly dropped: Record<string, number> = {};
  readonly #options: EventLogOptions;
  readonly #lines: Line[] = [];
  /** Timestamps follow the monotonic clock from here, so that they never run backwards. */
  readonly #origin = Date.now() - performance.now();
  #sequence = 0;
  #bytes = 0;
  #full?: EventLimit;

  constructor(options: EventLogOptions) {
    this.#options = options;
  }

  emit(type: string, data: EventData): void {
    const { limits, retain, onEvent } = this.#options;
    const sequence = ++this.#sequence;
    if (this.#full && !onEvent) return this.#drop(type, this.#full);
    const event = this.#event(type, data, sequence);
    onEvent?.(event);
    if (!retain) return;
    if (this.#full) return this.#drop(type, this.#full);
    const line = encode(event);
    if (sequence > 1) {
      const max = limits.event_payload_bytes;
      if (line.bytes > max && utf8Length(canonicalJson(data as Json)) > max) {
        return this.#drop(type, "event_payload_bytes");
      }
      this.#full = this.#exceeded([line]);
      if (this.#full) return this.#drop(type, this.#full);
    }
    this.#lines.push(line);
    this.#bytes += line.bytes;
  }

  /**
   * Ends the log, and returns what it retained as JSON Lines. The newest events make room for the
   * closing ones, so `stopped` is asked again whenever the count of dropped events changes.
   */
  finish(stopped: () => EventData): string {
    for (;;) {
      const events: TraceEvent[] = [];
      const add = (type: string, data: EventData) =>
        events.push(this.#event(type, data, this.#sequence + events.length + 1));
      if (Object.keys(this.dropped).length > 0) add("events-dropped", { counts: this.dropped });
      add("run-stopped", stopped());
      const closing = this.#options.retain ? events.map(encode) : [];
      const exceeded = this.#lines.length > 1 && this.#exceeded(closing);
      if (!exceeded) {
        for (const event of events) this.#options.onEvent?.(event);
        return [...this.#lines, ...closing].map((line) => line.text).join("");
      }
      const evicted = this.#lines.pop()!;
      this.#bytes -= evicted.bytes;
      this.#drop(evicted.type, exceeded);
    }
  }

  #exceeded(more: readonly Line[]): EventLimit | undefined {
    const { normal_event_count, normal_event_bytes } = this.#options.limits;
    if (this.#lines.length + more.length > normal_event_count) return "normal_event_count";
    const bytes = more.reduce((sum, line) => sum + line.bytes, this.#bytes);
    if (bytes > normal_event_bytes) return "normal_event_bytes";
  }

  #drop(type: string, limit: EventLimit): void {
    this.dropped[type] = (this.dropped[type] ?? 0) + 1;
    this.#options.onDrop(limit);
  }

  #event(type: string, data: EventData, sequence: number): TraceEvent {
    return { schema_version: 2, ...this.stamp(), sequence, type, data };
  }

  /** The run's identity and the time, as its events and inspection records carry them. */
  stamp(): Pick<TraceEvent, "run_id" | "trace_id" | "timestamp"> {
    const time = this.#origin + performance.now();
    const micros = String(Math.floor(time % 1 * 1000)).padStart(3, "0");
    const timestamp = `${new Date(time).toISOString().slice(0, -1)}${micros}Z`;
    const { runId } = this.#options;
    return { run_id: runId, trace_id: runId, timestamp };
  }
}

function encode(event: TraceEvent): Line {
  const text = `${canonicalJson(event as Json)}\n`;
  return { type: event.type, text, bytes: utf8Length(text) };
}
