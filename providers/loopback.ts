/**
 * Plain http to this machine, on `node:http`. Deno's `fetch` applies `HTTP_PROXY` even to loopback,
 * which would hand a key to the proxy in clear. Its `tcp` transport avoids that, but writes the
 * whole URL in the request line, to which servers such as llama.cpp's answer 404.
 */

import { type IncomingMessage, request } from "node:http";
import { connect } from "node:net";

const BODILESS = [204, 205, 304];

function toResponse(incoming: IncomingMessage): Response {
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

/** Apart from the wait, so that the `Response` which encodes the body is not held throughout. */
async function encode(init: RequestInit) {
  const source = new Response(init.body, { headers: init.headers });
  const headers = Object.fromEntries(source.headers);
  return { headers, body: init.body ? await source.bytes() : undefined };
}

/** Like `fetch`, without redirects or compression. */
export async function fetchLoopback(url: URL, init: RequestInit): Promise<Response> {
  const { headers, body } = await encode(init);
  const { method, signal } = init;
  signal?.throwIfAborted();
  const incoming = await new Promise<IncomingMessage>((resolve, reject) => {
    // A connection of its own, since Deno would send a request again when a reused one dies.
    const createConnection = () =>
      connect(Number(url.port || 80), url.hostname.replace(/[[\]]/g, ""));
    const outgoing = request(url, { method, headers, createConnection }, resolve);
    // The `signal` option would hold several kilobytes for as long as the request waits.
    const abort = () => outgoing.destroy(signal!.reason);
    signal?.addEventListener("abort", abort);
    outgoing.on("error", reject).on("close", () => signal?.removeEventListener("abort", abort));
    outgoing.end(body);
  });
  return toResponse(incoming);
}
