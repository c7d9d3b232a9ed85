/** A loopback HTTP server that can spoil one of its answers, down to the socket. */

import { once } from "node:events";
import http from "node:http";
import https from "node:https";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { ROOT } from "../support/ptc.ts";

export const CERTIFICATE = join(ROOT, "fixtures/servers/loopback_test.crt");

/** Only with `drop` does the server not act on the request. */
export const SPOILS = ["drop", "cut", "truncate", "stall", "garble", "refuse"];

/** Names each request in `operations`, as "model answer 2", and spoils the one in `fault`. */
export async function startFront(name, { fault, operations, tls = false }, handle) {
  let count = 0;
  async function listener(request, response) {
    const operation = `${name} answer ${++count}`;
    operations.push(operation);
    const spoil = operation === fault.at ? fault.how : null;
    const sent = await text(request).catch(() => null);
    if (spoil === "drop" || sent === null) return request.socket.destroy();
    const body = await handle(sent);
    const { authorization } = request.headers;
    const headers = { "content-type": "application/json", "mcp-session-id": "one" };
    if (spoil === null) response.writeHead(body ? 200 : 202, headers).end(body);
    if (spoil === "cut") request.socket.destroy();
    if (spoil === "garble") response.writeHead(200, headers).end(`{"key": ${authorization}`);
    if (spoil === "refuse") {
      response.writeHead(500, headers).end(JSON.stringify({ error: { message: authorization } }));
    }
    if (spoil === "truncate") {
      response.writeHead(200, { ...headers, "content-length": 9999 });
      response.write(body?.slice(0, body.length / 2) ?? "{", () => request.socket.destroy());
    }
  }
  const pem = (path) => Deno.readTextFileSync(path);
  const server = tls
    ? https.createServer(
      { cert: pem(CERTIFICATE), key: pem(CERTIFICATE.replace(/crt$/, "key")) },
      listener,
    )
    : http.createServer(listener);
  await once(server.listen(0, "127.0.0.1"), "listening");
  return {
    origin: `${tls ? "https" : "http"}://127.0.0.1:${server.address().port}`,
    async [Symbol.asyncDispose]() {
      server.close();
      server.closeAllConnections();
      await once(server, "close");
    },
  };
}
