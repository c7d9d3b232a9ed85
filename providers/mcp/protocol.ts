/** JSON-RPC as MCP uses it, apart from any I/O. */

import { WORD_BYTES } from "../../lib/config/limits.ts";
import {
  isJsonObject,
  type Json,
  JsonError,
  type JsonObject,
  stringifyJson,
} from "../../lib/json/mod.ts";
import type { StopSignal } from "../stop.ts";
import { McpFailure } from "./failure.ts";

/** The stateless revision, which opens with `server/discover`. */
export const MODERN = "2026-07-28";
/** The revisions that open with `initialize`, newest first. */
export const LEGACY = ["2025-11-25", "2025-06-18", "2025-03-26", "2024-11-05"];

/** Asks a server whether it speaks the stateless revision. */
export const PROBE = "server/discover";
/**
 * What an HTTP server is asked first, in the stateless revision's form. A server of that revision
 * must refuse it by name, and no older one dies of it, as some do of a method that they do not know.
 */
export const KNOCK = "ping";

export const CLIENT_INFO = { name: "ptc", version: "1" };
/** The most that is read of a server's first answer. */
export const HANDSHAKE_BYTES = 1_000_000;

const MODERN_META = JSON.stringify({
  "io.modelcontextprotocol/protocolVersion": MODERN,
  "io.modelcontextprotocol/clientInfo": CLIENT_INFO,
  "io.modelcontextprotocol/clientCapabilities": {},
});

export interface Request {
  readonly method: string;
  /** The revision spoken; null for `initialize`, which settles it. */
  readonly revision: string | null;
  /** The members of `params` as JSON text without braces, so that arguments pass through as written. */
  readonly params: string;
  /** The most that is read of the answer. */
  readonly maxBytes: number;
  /** For a tool call, the ceiling that `maxBytes` follows from. */
  readonly maxResultBytes?: number;
  /** Values that Streamable HTTP mirrors in headers, by header name. */
  readonly mirrored?: Readonly<Record<string, string>>;
  /** Over HTTP, how long after sending it a missing answer counts as a malformed one. */
  readonly silenceMs?: number;
  /** Told of the server's response, and of the id that the request was sent with. */
  readonly onResponse?: (id: number, response: JsonObject) => void;
}

/** One connection to a server. */
export interface Transport {
  /** False once the server has exited or dropped the session. */
  readonly alive: boolean;
  /** Resolves to the answer's `result`. Rejects with an `McpFailure` or the signal's reason. */
  request(request: Request, signal: StopSignal): Promise<JsonObject>;
  /** Ends the older handshake, which settled on `revision`. */
  initialized(revision: string, signal: StopSignal): Promise<void>;
  /** Resolves to the tail of the server's stderr, where it has one. */
  close(): Promise<string>;
}

export const INITIALIZED = '{"jsonrpc":"2.0","method":"notifications/initialized"}';

export function encodeRequest(id: number, { method, revision, params }: Request): string {
  const meta = revision === MODERN ? `${params && ","}"_meta":${MODERN_META}` : "";
  return `{"jsonrpc":"2.0","id":${id},"method":"${method}","params":{${params}${meta}}}`;
}

export function encodeCancellation(id: number): string {
  return `{"jsonrpc":"2.0","method":"notifications/cancelled","params":{"requestId":${id}}}`;
}

/** Our answer to a server's own request; null for a notification. We serve nothing but `ping`. */
export function encodeAnswer({ id, method }: JsonObject): string | null {
  if (id === undefined || id === null) return null;
  const outcome: JsonObject = method === "ping"
    ? { result: {} }
    : { error: { code: -32601, message: "Method not found" } };
  return stringifyJson({ jsonrpc: "2.0", id, ...outcome });
}

/** Whether `value` is a JSON-RPC message, as opposed to a log line that happens to be JSON. */
export function isMessage(value: Json): value is JsonObject {
  return isJsonObject(value) && value.jsonrpc === "2.0";
}

/** The result in a response, or the failure that it stands for. */
export function outcomeOf({ result, error }: JsonObject): JsonObject | McpFailure {
  if (isJsonObject(error)) {
    const code = typeof error.code === "number" ? error.code : null;
    return new McpFailure("rejected", `The server refused the request with error ${code}.`, {
      dispatch: "answered",
      serverText: typeof error.message === "string" ? error.message : "",
      rpc: { code, data: error.data },
    });
  }
  if (!isJsonObject(result)) return malformed("has neither a result nor an error");
  const type = result.resultType ?? "complete";
  if (type === "complete") return result;
  if (type !== "input_required") return malformed("is a kind of result that was not asked for");
  return new McpFailure(
    "input_required",
    "The server asked for input (elicitation, sampling or roots), which ptc does not give.",
  );
}

/** `fault` completes the sentence "The server's answer …". */
export function malformed(fault: string): McpFailure {
  return new McpFailure("malformed", `The server's answer ${fault}. Update or fix the server.`);
}

/** The failure for an answer that decoding or parsing refused with `error`. */
export function unreadable(error: unknown): McpFailure {
  if (!(error instanceof JsonError && ["depth", "number"].includes(error.reason))) {
    return malformed("is not a JSON-RPC message in UTF-8");
  }
  return new McpFailure("malformed", `The server's answer cannot be read: ${error.message}.`);
}

export function tooLarge(
  { method, maxBytes, maxResultBytes = maxBytes }: Omit<Request, "revision" | "params">,
): McpFailure {
  const ceiling = maxBytes < maxResultBytes
    ? `limits.provider_heap_words (${maxBytes / WORD_BYTES})`
    : `ceilings.max_result_bytes (${maxResultBytes})`;
  return new McpFailure(
    "too_large",
    method === "tools/call"
      ? `The result is larger than ${ceiling}. Ask the tool for less, or raise it.`
      : `The server's answer to ${method} is larger than ${maxBytes} bytes.`,
  );
}
