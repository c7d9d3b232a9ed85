/** A run's conversations, message by message. */

import type { JsonObject } from "../json/mod.ts";
import { block, type Inspected } from "./blocks.ts";
import { at, listAt, numberAt, textAt } from "./fields.ts";
import type { Block, Entry } from "./page/wire.ts";

const TONES = ["system", "user", "assistant", "tool"] as const;

export function conversationEntries({ id, evidence }: Inspected): Entry[] {
  const { streams, missing_exchange_count: missing } = evidence.conversation(id);
  const entries = streams.flatMap(({ turns }, i) =>
    turns.flatMap((turn) =>
      turnEntries(turn, `${streams.length > 1 ? `conversation ${i + 1} · ` : ""}turn ${turn.turn}`)
    )
  );
  if (!missing) return entries;
  const note = `${missing} of the model calls never ended; the timeline has their requests`;
  return [...entries, { title: "incomplete", tone: "system", note, blocks: [] }];
}

function turnEntries(turn: JsonObject, note: string): Entry[] {
  const { system, response, outcome } = turn;
  const prompt = system ? [{ role: "system", content: system }] : [];
  const sent = [...prompt, ...listAt(turn, "messages_added")].map((message): Entry => {
    const role = textAt(message, "role") ?? "message";
    const tone = TONES.find((tone) => tone === role) ?? "user";
    return { title: role, tone, note, blocks: messageBlocks(message) };
  });
  const line = numberAt(listAt(turn, "generated")[0], "result", "details", "line");
  const blocks = outcome === "ok"
    ? messageBlocks(response, line)
    : block("The call failed", response, { failed: true });
  const model = textAt(response, "model");
  return [...sent, {
    title: "assistant",
    tone: "assistant",
    note: model ? `${note} · ${model}` : note,
    blocks,
  }];
}

/** `line` is where the message's program went wrong. */
function messageBlocks(message: unknown, line?: number): Block[] {
  return [
    ...block("", at(message, "content") ?? undefined),
    ...block("Structured output", at(message, "structured_output")),
    ...listAt(message, "tool_calls").flatMap((call) => {
      const name = textAt(call, "name") ?? "tool call";
      const program = textAt(call, "args", "program");
      return program ? block(name, program, { language: "program", line }) : block(name, call);
    }),
  ];
}
