/**
 * HTTPS on which a 401 counts from its status line, whatever becomes of the headers after it.
 * `fetch` shows nothing until they are whole, and `node:https` ignores `DENO_CERT`, so this runs
 * `node:http` over Deno's own TLS.
 */

import { type IncomingMessage, request } from "node:http";
import type { Socket } from "node:net";
import { Duplex } from "node:stream";
import { HttpError, IDLE_CONNECTION_MS, refuseRedirect, send } from "../../http.ts";
import { toResponse } from "../../loopback.ts";
import { unlessAborted } from "../failure.ts";
import type { Post } from "../auth.ts";

const UNAUTHORIZED = /^HTTP\/1\.[01] 401[ \r\n]/;
const STATUS_BYTES = "HTTP/1.1 401 ".length;
const MAX_HEADER_BYTES = 262_144;
const READ_BYTES = 65_536;
/** After this long, `fetch` takes over: it tries a host's other addresses, and names failures. */
const CONNECT_MS = 2000;
const FALLBACK_MS = 60_000;

/** A connection, and the read that is under way on it. Null is its end. */
interface Line {
  readonly connection: Deno.TlsConn;
  reading?: Promise<Uint8Array | null>;
}

/** Like {@linkcode send}, for one endpoint. */
export function statusLineSender(url: URL): (post: Post) => Promise<Response> {
  const idle = new Map<Line, ReturnType<typeof setTimeout>>();
  let dialAgainAt = 0;

  function keep(line: Line): void {
    const drop = () => idle.delete(line) && hangUp(line.connection);
    const timer = setTimeout(drop, IDLE_CONNECTION_MS);
    Deno.unrefTimer(timer);
    idle.set(line, timer);
    read(line).then(drop);
  }

  return async (post) => {
    let [line] = idle.keys() as Iterable<Line | undefined>;
    if (line) {
      clearTimeout(idle.get(line));
      idle.delete(line);
    } else if (Date.now() >= dialAgainAt) {
      line = await dial(url, post.signal);
      if (!line && !post.signal.aborted) dialAgainAt = Date.now() + FALLBACK_MS;
    }
    return line ? refuseRedirect(await exchange(url, post, line, keep)) : send(url, post);
  };
}

async function dial({ hostname, port }: URL, signal: AbortSignal): Promise<Line | undefined> {
  const dialled = Deno.connectTls({ hostname: hostname.replace(/[[\]]/g, ""), port: +port || 443 });
  try {
    const ready = dialled.then((connection) => connection.handshake());
    await unlessAborted(ready, AbortSignal.any([signal, AbortSignal.timeout(CONNECT_MS)]));
    return { connection: await dialled };
  } catch {
    dialled.then(hangUp, () => {});
  }
}

function read(line: Line): Promise<Uint8Array | null> {
  if (line.reading) return line.reading;
  const buffer = new Uint8Array(READ_BYTES);
  return line.reading = line.connection.read(buffer)
    .then((size) => size === null ? null : buffer.slice(0, size), () => null);
}

function hangUp(connection: Deno.TlsConn): void {
  connection[Symbol.dispose]();
}

/** One request. The line goes to `keep` if it can carry another, and is closed otherwise. */
function exchange(
  url: URL,
  { method, headers, body, signal }: Post,
  line: Line,
  keep: (line: Line) => void,
): Promise<Response> {
  const { promise, resolve, reject } = Promise.withResolvers<Response>();
  let start = "";
  let incoming: IncomingMessage | undefined;
  const abort = () => outgoing.destroy(signal.reason);
  const socket = new Duplex({
    async read() {
      const chunk = await read(line);
      if (this.destroyed) return;
      line.reading = undefined;
      start += String.fromCharCode(...chunk?.subarray(0, STATUS_BYTES - start.length) ?? []);
      if (!UNAUTHORIZED.test(start)) return void this.push(chunk);
      resolve(new Response(null, { status: 401 }));
      this.destroy();
    },
    async write(chunk: Uint8Array, _encoding, done) {
      try {
        for (let at = 0; at < chunk.length;) at += await line.connection.write(chunk.subarray(at));
      } catch {
        // The server may have answered before it hung up. Reading will tell.
      }
      done();
    },
    destroy(error, done) {
      signal.removeEventListener("abort", abort);
      if (incoming?.complete && outgoing.writableFinished && outgoing.shouldKeepAlive) keep(line);
      else hangUp(line.connection);
      done(error);
    },
  }).on("free", () => socket.destroy());

  const outgoing = request({
    method,
    path: url.pathname + url.search,
    headers: {
      host: url.host,
      connection: "keep-alive",
      "user-agent": navigator.userAgent,
      ...headers,
    },
    maxHeaderSize: MAX_HEADER_BYTES,
    createConnection: () => socket as Socket,
  });
  outgoing.on("error", (error) => reject(new HttpError("broken", error)));
  outgoing.on("response", (response) => {
    try {
      resolve(toResponse(incoming = response));
    } catch (error) {
      outgoing.destroy(error as Error);
    }
  });
  signal.addEventListener("abort", abort);
  if (signal.aborted) abort();
  else outgoing.end(body);
  return promise;
}
