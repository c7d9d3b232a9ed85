/** The Streamable HTTP transport: stateless in 2026-07-28, with sessions in earlier revisions. */

import type { JsonObject } from "../../lib/json/mod.ts";
import { HttpError } from "../http.ts";
import { abortSignalOf, type StopSignal } from "../stop.ts";
import type { Authority, Post } from "./auth.ts";
import { McpFailure, unlessAborted } from "./failure.ts";
import { messagesIn, networkFailure, statusFailure, type StreamPosition } from "./http_answer.ts";
import {
  encodeAnswer,
  encodeCancellation,
  encodeRequest,
  INITIALIZED,
  malformed,
  MODERN,
  outcomeOf,
  type Request,
  type Transport,
} from "./protocol.ts";

/** How long a message whose fate does not matter may hold up closing. */
const COURTESY_MS = 1000;
const DEFAULT_RETRY_MS = 250;
/** Bounds on a server's `retry`, which must neither make us spin nor overflow a timer. */
const RETRY_RANGE_MS = [10, 300_000];

interface Exchange {
  readonly method?: "GET" | "DELETE";
  readonly body?: string;
  readonly headers?: Readonly<Record<string, string>>;
  readonly signal: AbortSignal;
  /** Called once the credentials are at hand, whose renewal must not be cut short. */
  readonly onSend?: () => void;
}

export class HttpTransport implements Transport {
  alive = true;
  #lastId = 0;
  /** Sent with every message once the older handshake has settled them. */
  readonly #session: Record<string, string> = {};
  readonly #courtesies = new Set<Promise<unknown>>();

  constructor(
    private readonly send: (post: Post) => Promise<Response>,
    private readonly authority: Authority,
  ) {}

  async request(request: Request, stop: StopSignal): Promise<JsonObject> {
    if (stop.aborted) throw stop.reason.with({ dispatch: "unsent" });
    using patience = request.silenceMs ? new Patience(request.silenceMs, stop) : undefined;
    const signal = patience?.signal ?? abortSignalOf(stop);
    const id = ++this.#lastId;
    const { method, revision, mirrored } = request;
    try {
      const response = await this.#exchange({
        body: encodeRequest(id, request),
        headers: revision === MODERN
          ? { "mcp-protocol-version": MODERN, "mcp-method": method, ...mirrored }
          : {},
        signal,
        onSend: patience?.start,
      });
      const sessionId = method === "initialize" && response.headers.get("mcp-session-id");
      if (sessionId) this.#session["mcp-session-id"] = sessionId;
      return await this.#resultIn(response, id, request, signal);
    } catch (error) {
      // What is known of a request's fate still holds once its deadline has passed.
      if (!signal.aborted || (error instanceof McpFailure && error.particulars.dispatch)) {
        throw error instanceof HttpError ? networkFailure(error, request) : error;
      }
      // In 2026-07-28 dropping the connection says it all.
      if (revision !== MODERN && method === "tools/call") {
        this.#courtesy({ body: encodeCancellation(id) });
      }
      throw signal.reason;
    }
  }

  async initialized(revision: string, stop: StopSignal): Promise<void> {
    this.#session["mcp-protocol-version"] = revision;
    // A server that minds will fail the next request, and that failure is the one reported.
    await this.#tell({ body: INITIALIZED, signal: abortSignalOf(stop) });
  }

  async close(): Promise<string> {
    await Promise.all(this.#courtesies);
    const open = this.alive && "mcp-session-id" in this.#session;
    this.alive = false;
    if (open) await this.#courtesy({ method: "DELETE" });
    return "";
  }

  /** Reads up to the answer to request `id`. A stream that ends early is resumed, never resent. */
  async #resultIn(
    response: Response,
    id: number,
    request: Request,
    signal: AbortSignal,
  ): Promise<JsonObject> {
    const position: StreamPosition = { retryMs: DEFAULT_RETRY_MS };
    while (true) {
      for await (const message of messagesIn(response, request.maxBytes, position)) {
        if (message.method !== undefined) {
          const body = encodeAnswer(message);
          if (body) await this.#tell({ body, signal });
        } else if (message.id === id || (message.id ?? null) === null) {
          request.onResponse?.(id, message);
          const outcome = outcomeOf(message);
          if (outcome instanceof McpFailure) throw outcome;
          return outcome;
        }
      }
      if (request.silenceMs && !position.broken) throw malformed("never came");
      if (request.revision === MODERN || !position.lastEventId) throw new HttpError("broken");
      await pause(position.retryMs, signal);
      const headers = { "last-event-id": position.lastEventId };
      response = await this.#exchange({ method: "GET", headers, signal }).catch((error) => {
        // Whatever this failure says of the GET, the request itself has been delivered.
        throw new HttpError("broken", error);
      });
    }
  }

  /** The response when its status is a success. */
  async #exchange({ method, body, headers, signal, onSend }: Exchange): Promise<Response> {
    const credentials = await this.authority.headers(signal);
    onSend?.();
    const response = await this.send({
      method: method ?? "POST",
      body,
      signal,
      headers: {
        ...credentials,
        accept: "application/json, text/event-stream",
        ...body && { "content-type": "application/json" },
        ...this.#session,
        ...headers,
      },
    });
    if (response.ok) return response;
    if (response.status === 401 || response.status === 403) {
      // Not awaited: nothing may come between the status and the end of that token's use.
      response.body?.cancel().catch(() => {});
      throw (await this.authority.refused(response, credentials)).with({ dispatch: "answered" });
    }
    const failure = await statusFailure(response, "mcp-session-id" in this.#session);
    if (failure.kind === "session_expired") this.alive = false;
    throw failure;
  }

  /** Sends a message that has no answer, and ignores its failure. */
  async #tell(exchange: Exchange): Promise<void> {
    await this.#exchange(exchange).then((response) => response.body?.cancel()).catch(() => {});
  }

  #courtesy(exchange: Omit<Exchange, "signal">): Promise<unknown> {
    const sent: Promise<unknown> = this.#tell({
      ...exchange,
      signal: AbortSignal.timeout(COURTESY_MS),
    })
      .then(() => this.#courtesies.delete(sent));
    this.#courtesies.add(sent);
    return sent;
  }
}

/** A signal that aborts with `stop`, or `ms` after it is started. */
class Patience implements Disposable {
  readonly signal: AbortSignal;
  readonly start: () => void;
  #timer?: ReturnType<typeof setTimeout>;

  constructor(ms: number, stop: StopSignal) {
    const silence = new AbortController();
    this.signal = AbortSignal.any([abortSignalOf(stop), silence.signal]);
    this.start = () => this.#timer = setTimeout(() => silence.abort(malformed("never came")), ms);
  }

  [Symbol.dispose](): void {
    clearTimeout(this.#timer);
  }
}

function pause(ms: number, signal: AbortSignal): Promise<void> {
  const { promise, resolve } = Promise.withResolvers<void>();
  const timer = setTimeout(resolve, Math.min(Math.max(ms, RETRY_RANGE_MS[0]), RETRY_RANGE_MS[1]));
  return unlessAborted(promise, signal).finally(() => clearTimeout(timer));
}
