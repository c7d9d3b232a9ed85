/**
 * HTTP for providers: no redirects, no proxy for plain loopback, bounded bodies and classified
 * failures.
 */

import { readStream } from "../lib/config/stream.ts";

export type HttpFailure =
  | "refused"
  | "unresolved"
  | "tls"
  | "denied"
  | "redirect"
  | "broken"
  | "long_headers"
  | "too_large";

/** Of one answer, where it is read without `fetch`. */
export const MAX_HEADER_BYTES = 262_144;

const EXPLANATIONS: Readonly<Record<HttpFailure, string>> = {
  refused: "no connection could be made; check that the server is running and its address is right",
  unresolved: "the host name does not resolve; check its spelling and the network",
  tls: "the TLS handshake failed; check the server's certificate and that it speaks https",
  denied: "the address is not one that the host document declares; declare it there",
  redirect:
    "the server answered with a redirect, which is never followed; use the final address, which may differ by a trailing slash",
  broken: "the connection ended before the answer did",
  long_headers: `the answer's headers are larger than ${MAX_HEADER_BYTES} bytes; fix the server`,
  too_large: "the answer is larger than its byte ceiling",
};

/** A failed exchange. The message holds neither the address nor anything the server said. */
export class HttpError extends Error {
  /** Whether the server may have received the request. */
  readonly sent: boolean;

  constructor(readonly reason: HttpFailure, cause?: unknown) {
    super(EXPLANATIONS[reason], { cause });
    this.sent = ["redirect", "broken", "long_headers", "too_large"].includes(reason);
  }
}

/** Whether the URL names this machine. */
export function isLoopback(url: URL): boolean {
  return /^(localhost|\[::1\]|127\.\d+\.\d+\.\d+)$/.test(url.hostname);
}

/** The `host:port` that a `net` permission needs for the URL. */
export function netAddress(url: URL): string {
  return `${url.hostname}:${url.port || (url.protocol === "https:" ? 443 : 80)}`;
}

/** `fetch` tells failures apart only in words. */
function classify(error: unknown): HttpFailure {
  if (error instanceof Deno.errors.NotCapable) return "denied";
  let text = "";
  for (let at = error; at instanceof Error; at = at.cause) text += ` ${at.message}`;
  const [, stage] = text.split("client error (Connect)");
  if (stage === undefined) return "broken";
  if (/dns error|lookup address/i.test(stage)) return "unresolved";
  return /certificate|tls|handshake|corrupt message|alert/i.test(stage) ? "tls" : "refused";
}

/** Under the five seconds after which many servers close one, so that none dies as it is reused. */
export const IDLE_CONNECTION_MS = 4000;

let client: Deno.HttpClient | undefined;

/** When a kept-alive connection dies, Deno sends a string or byte body again, but never a Blob. */
function fetchOnce(url: URL, init: RequestInit): Promise<Response> {
  const resendable = typeof init.body === "string" || init.body instanceof Uint8Array;
  const body = resendable ? new Blob([init.body as BlobPart]) : init.body;
  // Over HTTP/2 Deno opens one connection to a server, and queues the calls that pass its streams.
  client ??= Deno.createHttpClient({ http2: false, poolIdleTimeout: IDLE_CONNECTION_MS });
  return fetch(url, { ...init, body, client, redirect: "manual" });
}

/** A request. With `stopAt401` it uses no proxy, and a 401 ends it at the status line. */
export type Outgoing = RequestInit & { readonly stopAt401?: boolean };

/** Loaded when first needed, as `node:http` is slow to load. */
let direct: Promise<typeof import("./direct.ts")> | undefined;

function directFor(url: URL, { stopAt401 }: Outgoing): typeof direct {
  if (stopAt401 || (url.protocol === "http:" && isLoopback(url))) {
    return direct ??= import("./direct.ts");
  }
}

function failed(signal: RequestInit["signal"]): (error: unknown) => never {
  return (error) => {
    signal?.throwIfAborted();
    throw error instanceof HttpError ? error : new HttpError(classify(error), error);
  };
}

const isRedirect = (status: number) => status >= 300 && status < 400;

async function refuseRedirect(response: Response): Promise<Response> {
  if (!isRedirect(response.status)) return response;
  await response.body?.cancel();
  throw new HttpError("redirect");
}

/** `fetch`, at most once. Rejects with an {@linkcode HttpError}, or an aborted signal's reason. */
export function send(address: string | URL, init: Outgoing = {}): Promise<Response> {
  const url = new URL(address);
  const answer = directFor(url, init)?.then(({ respond }) => respond(url, init));
  return (answer ?? fetchOnce(url, init)).then(refuseRedirect, failed(init.signal));
}

/** A whole answer. */
export interface TextAnswer {
  readonly status: number;
  readonly text: string;
}

/** {@linkcode send} and {@linkcode readBody}, without the kilobytes that a `Response` takes. */
export function sendForText(url: URL, init: RequestInit, maxBytes: number): Promise<TextAnswer> {
  return directFor(url, init)?.then(({ request }) => request(url, init)).then(
    (incoming) => textOf(incoming.statusCode!, incoming, maxBytes),
    failed(init.signal),
  ) ?? fetchOnce(url, init).then(
    ({ status, body }) => textOf(status, body, maxBytes),
    failed(init.signal),
  );
}

async function textOf(status: number, body: Body, maxBytes: number): Promise<TextAnswer> {
  // The status still tells of a refusal whose body cannot be read.
  const bytes = await readBody({ body }, isRedirect(status) ? 0 : maxBytes)
    .catch((error) => status < 300 ? Promise.reject(error) : new Uint8Array());
  if (isRedirect(status)) throw new HttpError("redirect");
  return { status, text: new TextDecoder().decode(bytes) };
}

type Body = AsyncIterable<Uint8Array<ArrayBuffer>> | null;

/** The whole body. Throws an {@linkcode HttpError} when it is cut short or exceeds `maxBytes`. */
export async function readBody(
  response: { readonly body: Body },
  maxBytes: number,
): Promise<Uint8Array<ArrayBuffer>> {
  const bytes = await readStream(response.body, maxBytes).catch((error) => {
    throw error instanceof HttpError ? error : new HttpError("broken", error);
  });
  if (!bytes) throw new HttpError("too_large");
  return bytes;
}
