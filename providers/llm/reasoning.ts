/** The opaque `reasoning` of a response: what a vendor wants back with the assistant's turn. */

import type { LanguageModelV4Content, SharedV4ProviderOptions } from "@ai-sdk/provider";
import type { Json } from "../../lib/json/value.ts";
import { dig, parseAnswer } from "./wire.ts";

export interface KeptPart {
  readonly type: "reasoning" | "text" | "tool-call";
  /** Of a reasoning part. The message itself has the other texts. */
  readonly text?: string;
  readonly toolCallId?: string;
  readonly providerOptions?: SharedV4ProviderOptions;
}

/** Packs thoughts and signatures as a string, which no program or encoder will reorder or round. */
export function packReasoning(
  route: string,
  content: readonly LanguageModelV4Content[],
): string | undefined {
  const parts = content.flatMap((part): KeptPart[] => {
    const providerOptions = part.providerMetadata;
    if (part.type === "reasoning") return [{ type: part.type, text: part.text, providerOptions }];
    if (part.type === "text") return [{ type: part.type, providerOptions }];
    if (part.type !== "tool-call") return [];
    return [{ type: part.type, toolCallId: part.toolCallId, providerOptions }];
  });
  const packed = JSON.stringify({ route, parts });
  return /"reasoning"|signature|encrypted/i.test(packed) ? packed : undefined;
}

/** The parts of `packed`, unless another route wrote it, whose signatures mean nothing here. */
export function unpackReasoning(route: string, packed: Json | undefined): readonly KeptPart[] {
  const kept = typeof packed === "string" ? parseAnswer(packed) : undefined;
  const parts = dig(kept, "parts");
  return dig(kept, "route") === route && Array.isArray(parts) ? parts : [];
}
