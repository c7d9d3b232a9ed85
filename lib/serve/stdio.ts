/** MCP over this process's stdin and stdout. */

import {
  isJSONRPCNotification,
  isJSONRPCRequest,
  type Transport,
} from "@modelcontextprotocol/server";
import { serveStdio } from "@modelcontextprotocol/server/stdio";
import { LineReader } from "../../providers/mcp/lines.ts";
import { mcpServer, readMessage, unreadable } from "./mcp.ts";
import { MAX_BODY_BYTES, type Service } from "./service.ts";
import type { Tool } from "./tools.ts";

/** How long requests may still take once input has closed, as a pipe's does at once. */
const GRACE_MS = 2000;

/** Resolves once the client has closed stdin. Runs that outlast the grace are cancelled. */
export async function mcpOverStdio(
  service: Service,
  tools: readonly Tool[],
  writeLine: (text: string) => void,
): Promise<void> {
  const unanswered = new Set<unknown>();
  let onAnswered = () => {};
  const transport: Transport = {
    start: () => Promise.resolve(),
    send(message) {
      writeLine(JSON.stringify(message));
      if ("id" in message && unanswered.delete(message.id) && !unanswered.size) onAnswered();
      return Promise.resolve();
    },
    close: () => Promise.resolve(transport.onclose?.()),
  };
  const connection = serveStdio(() => mcpServer(service, tools), { transport });
  const lines = new LineReader(MAX_BODY_BYTES, (line, cut) => {
    if (line.every((byte) => byte <= 0x20)) return;
    const read = cut ? { fault: `it has more than ${MAX_BODY_BYTES} bytes` } : readMessage(line);
    if ("fault" in read) return writeLine(unreadable(read.fault));
    for (const message of [read.message].flat()) {
      if (isJSONRPCRequest(message)) unanswered.add(message.id);
      else if (isJSONRPCNotification(message)) unanswered.delete(message.params?.requestId);
      transport.onmessage?.(message);
    }
  });
  for await (const chunk of Deno.stdin.readable) lines.push(chunk);
  // The last line may lack its newline.
  lines.push(Uint8Array.of(0x0a));
  if (unanswered.size) {
    await new Promise<void>((resolve) => {
      const timer = setTimeout(resolve, GRACE_MS);
      onAnswered = () => (clearTimeout(timer), resolve());
    });
  }
  await connection.close();
}
