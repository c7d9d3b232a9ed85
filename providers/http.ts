/**
 * HTTP for providers: no redirects, no proxy for plain loopback, bounded bodies and classified
 * failures.
 */

export type HttpFailure =
  | "refused"
  | "unresolved"
  | "tls"
  | "denied"
  | "redirect"
  | "broken"
  | "too_large";

const EXPLANATIONS: Readonly<Record<HttpFailure, string>> = {
  refused: "no connection could be made; check that the server is running and its address is right",
  unresolved: "the host name does not resolve; check its spelling and the network",
  tls: "the TLS handshake failed; check the server's certificate and that it speaks https",
  denied: "the address is not one that the host document declares",
  redirect: "the server answered with a redirect, which is never followed; use the final address",
  broken: "the connection ended before the answer did",
  too_large: "the answer is larger than its byte ceiling",
};

/** A failed exchange. The message holds neither the address nor anything the server said. */
export class HttpError extends Error {
  /** Whether the server may have received the request. */
  readonly sent: boolean;

  constructor(readonly reason: HttpFailure, cause?: unknown) {
    super(EXPLANATIONS[reason], { cause });
    this.sent = reason === "redirect" || reason === "broken" || reason === "too_large";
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

/** `node:http` names the system call that failed. `fetch` tells failures apart only in words. */
function classify(error: unknown): HttpFailure {
  if (error instanceof Deno.errors.NotCapable) return "denied";
  const { syscall } = error as { syscall?: string };
  if (syscall === "connect" || error instanceof AggregateError) return "refused";
  let text = "";
  for (let at = error; at instanceof Error; at = at.cause) text += ` ${at.message}`;
  const [, stage] = text.split("client error (Connect)");
  if (stage === undefined) return "broken";
  if (/dns error|lookup address/i.test(stage)) return "unresolved";
  return /certificate|tls|handshake|corrupt message|alert/i.test(stage) ? "tls" : "refused";
}

/** When a kept-alive connection dies, Deno sends a string or byte body again, but never a Blob. */
function fetchOnce(url: URL, init: RequestInit): Promise<Response> {
  const resendable = typeof init.body === "string" || init.body instanceof Uint8Array;
  const body = resendable ? new Blob([init.body as BlobPart]) : init.body;
  return fetch(url, { ...init, body, redirect: "manual" });
}

/** `fetch`, at most once. Throws an {@linkcode HttpError}, or the reason of an aborted signal. */
export async function send(address: string | URL, init: RequestInit = {}): Promise<Response> {
  const url = new URL(address);
  let response: Response;
  try {
    response = await (url.protocol === "http:" && isLoopback(url)
      ? (await import("./loopback.ts")).fetchLoopback(url, init)
      : fetchOnce(url, init));
  } catch (error) {
    init.signal?.throwIfAborted();
    throw new HttpError(classify(error), error);
  }
  if (response.status < 300 || response.status >= 400) return response;
  await response.body?.cancel();
  throw new HttpError("redirect");
}

/** The whole body. Throws an {@linkcode HttpError} when it is cut short or exceeds `maxBytes`. */
export async function readBody(
  response: Response,
  maxBytes: number,
): Promise<Uint8Array<ArrayBuffer>> {
  try {
    const chunks: Uint8Array<ArrayBuffer>[] = [];
    let size = 0;
    for await (const chunk of response.body ?? []) {
      if ((size += chunk.length) > maxBytes) throw new HttpError("too_large");
      chunks.push(chunk);
    }
    return chunks.length === 1 ? chunks[0] : await new Blob(chunks).bytes();
  } catch (error) {
    throw error instanceof HttpError ? error : new HttpError("broken", error);
  }
}
