/** Rebuilds conversations from model requests, each of which repeats all the messages before it. */

import { canonicalJson, type Json, type JsonObject, stringifyJson } from "../json/mod.ts";
import type { InspectionRecord } from "../kernel/inspection/record.ts";
import type { Records } from "./inspection.ts";
import { objectIn } from "./trace.ts";

/** One model call that ended, in its place in a conversation. */
export interface Turn {
  readonly input: InspectionRecord<"capability-input">;
  readonly output: InspectionRecord<"capability-output">;
  /** Null when the call failed. */
  readonly response: JsonObject | null;
  readonly stream: { readonly id: string; length: number };
  readonly number: number;
  /** What the request holds beyond the turn before and its reply. */
  readonly added: Json[];
  /** Whether it could continue more than one turn. It then starts a stream of its own. */
  readonly ambiguous: boolean;
  /** The sequence of the request that continued it. */
  continuedAt?: number;
}

/** The turns of a run, in the order of their requests. */
export function reconstructTurns(records: Records): Turn[] {
  const prefixes = new Map<string, number>();
  /** The answered turns that nothing has continued, by the number of their list of messages. */
  const open = new Map<number, Set<Turn>>();
  const turns: Turn[] = [];
  let streams = 0;
  for (const [id, input] of records["capability-input"]) {
    const output = records["capability-output"].get(id);
    if (input.payload.name !== "llm-request" || !output) continue;
    const messages = listIn(objectIn(input.payload.arguments).messages);
    const path = numberPrefixes(messages, prefixes);
    const { at, candidates } = predecessors(messages, path, open, input.sequence);
    const previous = candidates.length === 1 ? candidates[0] : undefined;
    const stream = previous?.stream ?? { id: `stream-${++streams}`, length: 0 };
    const { status, value } = output.payload.result;
    const turn: Turn = {
      input,
      output,
      response: status === "ok" ? objectIn(value) : null,
      stream,
      number: ++stream.length,
      added: previous ? messages.slice(isReply(messages[at]) ? at + 1 : at) : messages,
      ambiguous: candidates.length > 1,
    };
    turns.push(turn);
    // After a failed call the turn before stays open, so that a retry joins the same stream.
    if (!turn.response) continue;
    if (previous) {
      previous.continuedAt = input.sequence;
      open.get(path[at])!.delete(previous);
    }
    open.set(path.at(-1)!, (open.get(path.at(-1)!) ?? new Set<Turn>()).add(turn));
  }
  return turns;
}

/** A number for each prefix of `messages`, the empty one first. Equal prefixes have equal numbers. */
function numberPrefixes(messages: Json[], known: Map<string, number>): number[] {
  const path = [0];
  for (const message of messages) {
    const key = `${path.at(-1)} ${stringifyJson(message)}`;
    if (!known.has(key)) known.set(key, known.size + 1);
    path.push(known.get(key)!);
  }
  return path;
}

/** The open turns whose request and reply make up the longest beginning of `messages`. */
function predecessors(
  messages: Json[],
  path: number[],
  open: Map<number, Set<Turn>>,
  sequence: number,
): { at: number; candidates: Turn[] } {
  for (let at = messages.length - 1; at > 0; at--) {
    const candidates = [...open.get(path[at]) ?? []]
      .filter(({ output, response }) =>
        output.sequence < sequence && repeats(messages[at], response!)
      );
    if (candidates.length > 0) return { at, candidates };
  }
  return { at: 0, candidates: [] };
}

function isReply(message: Json): boolean {
  return objectIn(message).role === "assistant";
}

/** An agent may shorten a reply, drop its faulty tool calls, or leave out one without text. */
function repeats(message: Json, response: JsonObject): boolean {
  const said = typeof response.content === "string" ? response.content : "";
  if (!isReply(message)) return !said.trim() && response.structured_output === undefined;
  const { content, tool_calls } = objectIn(message);
  const calls = (list: Json) =>
    canonicalJson(listIn(list).map(objectIn).map(({ id, name, args }) => ({ id, name, args })));
  if (listIn(tool_calls).length > 0) return calls(tool_calls) === calls(response.tool_calls);
  return response.structured_output !== undefined || said.startsWith(String(content ?? ""));
}

/**
 * The turns that may have written each program, by evaluation id. Its text must be in the reply,
 * and it must have run after the reply and before the conversation went on.
 */
export function findAuthors(turns: readonly Turn[], records: Records): Map<string, Turn[]> {
  const proposals = turns.flatMap((turn) =>
    listIn(turn.response?.tool_calls)
      .map((call) => ({ turn, source: objectIn(objectIn(call).args).program, ran: false }))
  );
  const bySource = Map.groupBy(proposals, ({ source }) => source);
  const authors = new Map<string, Turn[]>();
  for (const [id, { payload, sequence }] of records["evaluation-source"]) {
    const possible = (bySource.get(payload.source) ?? []).filter(({ turn }) =>
      turn.output.sequence < sequence && sequence < (turn.continuedAt ?? Infinity)
    );
    const waiting = possible.filter(({ ran }) => !ran);
    if (waiting.length === 1) waiting[0].ran = true;
    authors.set(id, [...new Set((waiting.length ? waiting : possible).map(({ turn }) => turn))]);
  }
  return authors;
}

/** `value` if it is an array, and otherwise an empty one. */
export function listIn(value: Json | undefined): Json[] {
  return Array.isArray(value) ? value : [];
}
