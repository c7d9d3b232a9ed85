/** HTTP for providers: no redirects, no proxy for plain loopback, bounded bodies and classified failures. */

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

const port = (url: URL) => Number(url.port) || (url.protocol === "https:" ? 443 : 80);

/** The `host:port` that a `net` permission needs for the URL. */
export function netAddress(url: URL): string {
  return `${url.hostname}:${port(url)}`;
}

const directClients = new Map<string, Deno.HttpClient>();

/**
 * Deno applies `HTTP_PROXY` even to loopback, which would hand a key to the proxy in clear. This
 * client is for plain http only: it would carry an https request without TLS.
 */
function directClient(url: URL): Deno.HttpClient {
  const address = netAddress(url);
  let client = directClients.get(address);
  if (!client) {
    const hostname = url.hostname.replace(/^\[|\]$/g, "");
    client = Deno.createHttpClient({ proxy: { transport: "tcp", hostname, port: port(url) } });
    directClients.set(address, client);
  }
  return client;
}

/** Deno tells connection failures apart only in its messages. */
function classify(error: unknown): HttpFailure {
  if (error instanceof Deno.errors.NotCapable) return "denied";
  let text = "";
  for (let at = error; at instanceof Error; at = at.cause) text += ` ${at.message}`;
  const [, stage] = text.split("client error (Connect)");
  if (stage === undefined) return "broken";
  if (/dns error|lookup address/i.test(stage)) return "unresolved";
  return /certificate|tls|handshake|corrupt message|alert/i.test(stage) ? "tls" : "refused";
}

/** `fetch`, at most once. Throws an {@linkcode HttpError}, or the reason of an aborted signal. */
export async function send(address: string | URL, init: RequestInit = {}): Promise<Response> {
  const url = new URL(address);
  let response: Response;
  try {
    const client = url.protocol === "http:" && isLoopback(url) ? directClient(url) : undefined;
    // When a kept-alive connection dies, Deno sends a string or byte body again, but never a Blob.
    const resendable = typeof init.body === "string" || init.body instanceof Uint8Array;
    const body = resendable ? new Blob([init.body as BlobPart]) : init.body;
    response = await fetch(url, { ...init, body, client, redirect: "manual" });
  } catch (error) {
    init.signal?.throwIfAborted();
    throw new HttpError(classify(error), error);
  }
  if (response.status < 300 || response.status >= 400) return response;
  await response.body?.cancel();
  throw new HttpError("redirect");
}

/** The response with a body that fails, and stops the download, past `maxBytes` decoded bytes. */
export function limitBody(response: Response, maxBytes: number): Response {
  let size = 0;
  const limit = new TransformStream<Uint8Array, Uint8Array>({
    transform(chunk, controller) {
      if ((size += chunk.length) > maxBytes) throw new HttpError("too_large");
      controller.enqueue(chunk);
    },
  });
  return response.body ? new Response(response.body.pipeThrough(limit), response) : response;
}

/** The whole body. Throws an {@linkcode HttpError} when it is cut short or exceeds `maxBytes`. */
export async function readBody(
  response: Response,
  maxBytes: number,
): Promise<Uint8Array<ArrayBuffer>> {
  try {
    return await limitBody(response, maxBytes).bytes();
  } catch (error) {
    throw error instanceof HttpError ? error : new HttpError("broken", error);
  }
}
