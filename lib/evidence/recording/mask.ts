/** Keeps credentials out of a recording, even one that a server sent back as data. */

import type { Entry, Recording } from "./format.ts";

type Mask = (text: string) => string;

/** The parts of a recording that hold a run's data. `result` is its result as JSON text, if any. */
export interface RecordedData {
  readonly providers: Recording["start"]["providers"];
  readonly entries: readonly Entry[];
  readonly result: string | null;
}

/** Requests are masked like answers, so a replay that passes an answer on still matches. */
export function maskRecording(data: RecordedData, mask: Mask): RecordedData {
  const json = <T extends string | null | undefined>(text: T) => text && maskJson(text, mask) as T;
  const providers = data.providers.map((provider) => ({
    ...provider,
    acquisition: json(provider.acquisition),
    capabilities: provider.capabilities.map((capability) => ({
      ...capability,
      description: capability.description && mask(capability.description),
      inputSchema: json(capability.inputSchema),
      outputSchema: json(capability.outputSchema),
    })),
  }));
  const entries = data.entries.map((entry): Entry => {
    if (entry.type === "request") return { ...entry, payload: json(entry.payload) };
    if (entry.type !== "answer") return entry;
    const { result } = entry;
    return {
      ...entry,
      result: result.ok
        ? { ...result, payload: json(result.payload) }
        : { ...result, details: json(result.details), hint: result.hint && mask(result.hint) },
    };
  });
  return { providers, entries, result: json(data.result) };
}

/** Each string is decoded first, so that no escape hides a credential. All else stays as it is. */
function maskJson(text: string, mask: Mask): string {
  return text.replace(/"[^"\\]*(?:\\.[^"\\]*)*"/g, (literal) => {
    const string = JSON.parse(literal);
    const safe = mask(string);
    return safe === string ? literal : JSON.stringify(safe);
  });
}
