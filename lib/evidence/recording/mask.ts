/**
 * Keeps credentials out of a recording, even one that a server sent back as data. A value that the
 * application or its input holds too is left out for a number, and a replay reads it from there.
 */

import { sha256Digest } from "../../json/mod.ts";
import { MASKED } from "../masker.ts";
import type { Entry, Omission, Recording } from "./format.ts";

/** Replaces each credential in `text` by what `standIn` gives for it. */
type Mask = (text: string, standIn: (secret: string) => string) => string;

/** The parts of a recording that hold a run's data. `result` is its result as JSON text, if any. */
export interface RecordedData {
  readonly providers: Recording["start"]["providers"];
  readonly entries: readonly Entry[];
  readonly result: string | null;
  /** The texts that the run was given, as any replay of it will be. */
  readonly given?: readonly string[];
  /** After masking, where in them the values lie that were left out for a number. */
  readonly omissions?: readonly Omission[];
}

/** Requests are masked like answers, so a replay that passes an answer on still matches. */
export async function maskRecording(data: RecordedData, mask: Mask): Promise<RecordedData> {
  const standIns = new Map<string, string>();
  const omissions: Promise<Omission>[] = [];
  function standIn(secret: string): string {
    if (standIns.has(secret)) return standIns.get(secret)!;
    const text = data.given?.find((text) => text.includes(secret));
    const number = text && omissions.push(
      sha256Digest(text).then((of) => ({
        of,
        offset: text.indexOf(secret),
        length: secret.length,
      })),
    );
    return standIns.set(secret, number ? `[masked ${number}]` : MASKED).get(secret)!;
  }
  const masked = mapTexts(data, (text) => mask(text, standIn));
  return { ...masked, omissions: await Promise.all(omissions) };
}

/** The value of each omission. It stays masked unless the text that held it is among those given. */
export async function omittedValues(
  omissions: readonly Omission[] = [],
  givenTexts: () => readonly string[],
): Promise<string[]> {
  if (!omissions.length) return [];
  const given = givenTexts();
  const digests = await Promise.all(given.map((text) => sha256Digest(text)));
  return omissions.map(({ of, offset, length }) =>
    given[digests.indexOf(of)]?.slice(offset, offset + length) ?? MASKED
  );
}

/** Puts back the `values` that were left out for a number. */
export function restoreRecording(
  data: RecordedData,
  values: readonly string[],
): RecordedData {
  const restored = (_: string, number: string) => values[Number(number) - 1] ?? MASKED;
  if (values.length === 0) return data;
  return mapTexts(data, (text) => text.replace(/\[masked (\d+)\]/g, restored));
}

function mapTexts(data: RecordedData, change: (text: string) => string): RecordedData {
  const json = <T extends string | null | undefined>(text: T) => text && mapJson(text, change) as T;
  const providers = data.providers.map((provider) => ({
    ...provider,
    acquisition: json(provider.acquisition),
    capabilities: provider.capabilities.map((capability) => ({
      ...capability,
      description: capability.description && change(capability.description),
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
        : { ...result, details: json(result.details), hint: result.hint && change(result.hint) },
    };
  });
  return { providers, entries, result: json(data.result) };
}

/** Each string is decoded first, so that no escape hides a credential. All else stays as it is. */
function mapJson(text: string, change: (text: string) => string): string {
  return text.replace(/"[^"\\]*(?:\\.[^"\\]*)*"/g, (literal) => {
    const string = JSON.parse(literal);
    const changed = change(string);
    return changed === string ? literal : JSON.stringify(changed);
  });
}
