/** What a program gets from a tool's answer. */

import { isJsonObject, type Json, type JsonObject, utf8Length } from "../../lib/json/mod.ts";
import { McpFailure } from "./failure.ts";
import { malformed } from "./protocol.ts";

/**
 * The result's `structuredContent`, or without one `{"text": [...]}`, joined by `"content"` when
 * there are blocks of other kinds. Throws when the tool reports an error.
 */
export function valueOf(result: JsonObject, hasOutputSchema: boolean): Json {
  const { structuredContent, isError } = result;
  const blocks = result.content ?? [];
  if (!Array.isArray(blocks) || !blocks.every(isJsonObject)) {
    throw malformed("has content that is not a list of blocks");
  }
  const text = blocks.filter((block) => block.type === "text").map((block) => block.text);
  if (text.some((item) => typeof item !== "string")) {
    throw malformed("has a text block without text");
  }
  if (typeof (isError ?? false) !== "boolean") throw malformed("has an isError that is no boolean");
  if (isError) {
    throw new McpFailure("tool_error", "The tool reported an error.", {
      dispatch: "answered",
      serverText: text.join("\n"),
    });
  }
  if (hasOutputSchema) {
    if (structuredContent !== undefined) return structuredContent;
    throw malformed("lacks the structuredContent that the tool's outputSchema promises");
  }
  // Some SDKs write null for an absent member.
  if (structuredContent !== undefined && structuredContent !== null) return structuredContent;
  if (result.content === undefined) throw malformed("has no content");
  const content = blocks.filter((block) => block.type !== "text");
  return content.length > 0 ? { text, content } : { text };
}

/** At most `maxBytes` of a server's text, safe for a terminal: no controls but tab and newline. */
export function printable(text: string, maxBytes = utf8Length(text)): string {
  const clean = text.slice(0, maxBytes).toWellFormed().replace(/[^\P{Cc}\t\n]|\p{Bidi_C}/gu, " ");
  return clean.slice(0, new TextEncoder().encodeInto(clean, new Uint8Array(maxBytes)).read);
}
