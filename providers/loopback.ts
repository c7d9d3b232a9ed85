/**
 * Plain http to this machine, on `node:http`. Deno's `fetch` applies `HTTP_PROXY` even to loopback,
 * which would hand a key to the proxy in clear. Its `tcp` transport avoids that, but writes the
 * whole URL in the request line, to which servers such as llama.cpp's answer 404.
 */

import { type ClientRequest, type IncomingMessage, request as start } from "node:http";
import { connect } from "node:net";

const BODILESS = [204, 205, 304];

/** `incoming` as `fetch` would give it. */
export function toResponse(incoming: IncomingMessage): Response {
  const headers = new Headers();
  const { rawHeaders, statusCode: status } = incoming;
  for (let i = 0; i < rawHeaders.length; i += 2) headers.append(rawHeaders[i], rawHeaders[i + 1]);
  if (BODILESS.includes(status!)) {
    incoming.resume();
    return new Response(null, { status, headers });
  }
  const body = new ReadableStream<Uint8Array>({
    start(stream) {
      incoming.pause();
      incoming.on("data", (chunk) => (stream.enqueue(chunk), incoming.pause()));
      incoming.on("end", () => stream.close());
      incoming.on("error", (error) => stream.error(error));
    },
    pull: () => void incoming.resume(),
    cancel: () => void incoming.removeAllListeners("data").removeAllListeners("end").destroy(),
  });
  return new Response(body, { status, headers });
}

async function encode(init: RequestInit) {
  const source = new Response(init.body, { headers: init.headers });
  const headers = Object.fromEntries(source.headers);
  return { headers, body: init.body ? await source.bytes() : undefined };
}

/** Like `fetch`, without redirects or compression. */
export function request(url: URL, init: RequestInit): Promise<IncomingMessage> {
  const { method, signal } = init;
  return encode(init).then(({ headers, body }) => {
    signal?.throwIfAborted();
    // A connection of its own, since Deno would send a request again when a reused one dies.
    const createConnection = () =>
      connect(Number(url.port || 80), url.hostname.replace(/[[\]]/g, ""));
    return answerTo(start(url, { method, headers, createConnection }).end(body), signal);
  });
}

/** The `signal` option of `node:http` would hold several kilobytes for as long as a request waits. */
function answerTo(
  outgoing: ClientRequest,
  signal: RequestInit["signal"],
): Promise<IncomingMessage> {
  return new Promise((resolve, reject) => {
    const abort = () => outgoing.destroy(signal!.reason);
    signal?.addEventListener("abort", abort);
    outgoing.on("response", resolve).on("error", reject);
    outgoing.on("close", () => signal?.removeEventListener("abort", abort));
  });
}
