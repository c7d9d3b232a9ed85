/** MCP over this process's stdin and stdout. */

import type { Transport } from "@modelcontextprotocol/server";
import { serveStdio } from "@modelcontextprotocol/server/stdio";
import { LineReader } from "../../providers/mcp/lines.ts";
import { mcpServer, readMessage, unreadable } from "./mcp.ts";
import { MAX_BODY_BYTES, type Service } from "./service.ts";
import type { Tool } from "./tools.ts";

/** Resolves when the client closes stdin, which cancels the runs that it waits for. */
export async function mcpOverStdio(
  service: Service,
  tools: readonly Tool[],
  writeLine: (text: string) => void,
): Promise<void> {
  const transport: Transport = {
    start: () => Promise.resolve(),
    send: (message) => Promise.resolve(writeLine(JSON.stringify(message))),
    close: () => Promise.resolve(transport.onclose?.()),
  };
  const connection = serveStdio(() => mcpServer(service, tools), { transport });
  const lines = new LineReader(MAX_BODY_BYTES, (line, cut) => {
    if (line.every((byte) => byte <= 0x20)) return;
    const read = cut ? { fault: `it has more than ${MAX_BODY_BYTES} bytes` } : readMessage(line);
    if ("fault" in read) return writeLine(unreadable(read.fault));
    for (const message of [read.message].flat()) transport.onmessage?.(message);
  });
  for await (const chunk of Deno.stdin.readable) lines.push(chunk);
  await connection.close();
}
