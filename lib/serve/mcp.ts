/**
 * The MCP server, on the official SDK. That would round large integers, so messages are parsed
 * here, and a call's arguments pass through it as text.
 */

import {
  createMcpHandler,
  type JSONRPCMessage,
  type JSONRPCRequest,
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

const SESSION = "mcp-session-id";

/** The calls under way over HTTP, by {@linkcode callKey}. */
type OpenCalls = Map<string, AbortController>;

/** Every client counts its requests alike, so only a session's id tells their calls apart. */
function callKey(request: Request | undefined, id: unknown): string | undefined {
  const session = request?.headers.get(SESSION);
  return session ? JSON.stringify([session, id]) : undefined;
}

/** One SDK server: for one request over HTTP, or for the connection over stdio. */
export function mcpServer(service: Service, tools: readonly Tool[], open?: OpenCalls): Server {
  const server = new Server({ name: "ptc", version: VERSION }, { capabilities: { tools: {} } });
  server.setRequestHandler("tools/list", () => (
    { tools: tools.map(({ definition }) => definition) } as ListToolsResult
  ));
  server.setRequestHandler("tools/call", async ({ params }, { mcpReq: { id, signal }, http }) => {
    const tool = tools.find(({ name }) => name === params.name);
    if (!tool) {
      const names = tools.map(({ name }) => name).join(", ");
      throw new ProtocolError(ProtocolErrorCode.InvalidParams, `The tools are ${names}.`);
    }
    const input = params.arguments!.text as string;
    const run = async (signal: AbortSignal) =>
      toolResult(tool, await service.run(tool.name, input, { signal }));
    const key = callKey(http?.req, id);
    if (!open || !key) return await run(signal);
    const cancelled = new AbortController();
    open.set(key, cancelled);
    return await run(AbortSignal.any([signal, cancelled.signal])).finally(() => open.delete(key));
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

/**
 * Streamable HTTP, for clients of the handshake revisions and of the newer one. The former cancel a
 * call by a message of its own, so they get a session's id, which is neither kept nor checked.
 */
export function mcpOverHttp(
  service: Service,
  tools: readonly Tool[],
): (request: Request, body: Uint8Array) => Response | Promise<Response> {
  const open: OpenCalls = new Map();
  // The tools never change, and an open subscription would hold up a drain.
  const handler = createMcpHandler(() => mcpServer(service, tools, open), { maxSubscriptions: 0 });
  return async (request, body) => {
    const read = readMessage(body);
    if ("fault" in read) return json(400, unreadable(read.fault));
    const { id = null, method, params } = (read.message ?? {}) as Partial<JSONRPCRequest>;
    const refusal = method === "tools/call" && service.refusal();
    if (refusal) {
      return json(refusal.status, rpcError(id, ProtocolErrorCode.InternalError, refusal.message));
    }
    const cancelled = method === "notifications/cancelled" && callKey(request, params?.requestId);
    if (cancelled) open.get(cancelled)?.abort();
    const response = await handler.fetch(request, { parsedBody: read.message });
    if (method === "initialize") response.headers.set(SESSION, crypto.randomUUID());
    return response;
  };
}
