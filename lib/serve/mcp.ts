/**
 * The MCP server, on the official SDK. That would round large integers, so messages are parsed
 * here, and a call's arguments pass through it as text.
 */

import {
  createMcpHandler,
  type JSONRPCMessage,
  type ListToolsResult,
  ProtocolError,
  ProtocolErrorCode,
  Server,
} from "@modelcontextprotocol/server";
import { VERSION } from "../host/self.ts";
import {
  decodeUtf8,
  isJsonObject,
  type Json,
  JsonError,
  parseJson,
  stringifyJson,
} from "../json/mod.ts";
import { json } from "./responses.ts";
import type { Service } from "./service.ts";
import { type Tool, toolResult } from "./tools.ts";

/** As many as the SDK takes over HTTP. */
const MAX_BATCH = 100;

/** One SDK server: for one request over HTTP, or for the connection over stdio. */
export function mcpServer(service: Service, tools: readonly Tool[]): Server {
  const server = new Server({ name: "ptc", version: VERSION }, { capabilities: { tools: {} } });
  server.setRequestHandler("tools/list", () => (
    { tools: tools.map(({ definition }) => definition) } as ListToolsResult
  ));
  server.setRequestHandler("tools/call", async ({ params }, { mcpReq: { signal } }) => {
    const tool = tools.find(({ name }) => name === params.name);
    if (!tool) {
      const names = tools.map(({ name }) => name).join(", ");
      throw new ProtocolError(ProtocolErrorCode.InvalidParams, `The tools are ${names}.`);
    }
    const input = params.arguments!.text as string;
    return toolResult(tool, await service.run(tool.name, input, { signal }));
  });
  return server;
}

/** The message or batch in `bytes`, ready for the SDK, or why it cannot be read. */
export function readMessage(
  bytes: Uint8Array,
): { message: JSONRPCMessage | JSONRPCMessage[] } | { fault: string } {
  let parsed: Json;
  try {
    parsed = parseJson(decodeUtf8(bytes));
  } catch (error) {
    return { fault: error instanceof JsonError ? error.message : "it is not UTF-8" };
  }
  const messages = Array.isArray(parsed) ? parsed : [parsed];
  if (messages.length > MAX_BATCH) return { fault: `it holds more than ${MAX_BATCH} messages` };
  for (const message of messages) {
    if (!isJsonObject(message) || message.method !== "tools/call") continue;
    const { params } = message;
    if (isJsonObject(params)) params.arguments = { text: stringifyJson(params.arguments ?? {}) };
  }
  return { message: JSON.parse(stringifyJson(parsed)) };
}

export function unreadable(fault: string): string {
  return rpcError(null, ProtocolErrorCode.ParseError, `The message cannot be read: ${fault}.`);
}

function rpcError(id: unknown, code: number, message: string): string {
  return JSON.stringify({ jsonrpc: "2.0", id, error: { code, message } });
}

/** Streamable HTTP without sessions, for clients of the handshake revisions and of the newer one. */
export function mcpOverHttp(
  service: Service,
  tools: readonly Tool[],
): (request: Request, body: Uint8Array) => Response | Promise<Response> {
  // The tools never change, and an open subscription would hold up a drain.
  const handler = createMcpHandler(() => mcpServer(service, tools), { maxSubscriptions: 0 });
  return (request, body) => {
    const read = readMessage(body);
    if ("fault" in read) return json(400, unreadable(read.fault));
    const { id = null, method } = (read.message ?? {}) as { id?: unknown; method?: unknown };
    const refusal = method === "tools/call" && service.refusal();
    if (!refusal) return handler.fetch(request, { parsedBody: read.message });
    return json(refusal.status, rpcError(id, ProtocolErrorCode.InternalError, refusal.message));
  };
}
