/**
 * Listens with `node:http`. `Deno.serve` misses the disconnect of a client whose body arrived after
 * its headers, as most clients' bodies do, and that client's run would go on spending.
 */

import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { getRequestListener } from "@hono/node-server";
import { PtcError } from "../config/diagnostic.ts";

/** Above the usual 511, so that a burst of connections waits rather than being dropped. */
const BACKLOG = 4096;
/** Longer than load balancers keep an idle connection, so that none reuses one as it closes. */
const KEEP_ALIVE_MS = 620_000;

export interface Listener {
  readonly port: number;
  readonly url: string;
  /** Closes the port, and resolves once the open requests have been answered. */
  shutdown(): Promise<void>;
}

/** Starts an HTTP server, on a free port if `port` is 0. Throws a `PtcError` if it cannot. */
export async function listen(
  hostname: string,
  port: number,
  handler: (request: Request) => Response | Promise<Response>,
): Promise<Listener> {
  const host = hostname.includes(":") ? `[${hostname}]` : hostname;
  const respond = getRequestListener(handler, { overrideGlobalObjects: false });
  const server = createServer({ keepAliveTimeout: KEEP_ALIVE_MS }, (request, response) => {
    // A connection that was busy at shutdown would otherwise stay open for more requests.
    response.once("finish", () => server.listening || request.socket.end());
    respond(request, response);
  });
  try {
    await once(server.listen({ host: hostname, port, backlog: BACKLOG }), "listening");
  } catch (error) {
    const { code, message } = error as Error & { code?: string };
    throw new PtcError("invalid_arguments", {
      message: "the address cannot be listened on",
      detail: `${host}:${port}: ${message}`,
      remedy: code === "EADDRINUSE"
        ? "Stop what listens there, or choose another --port; 0 takes a free one."
        : "Choose an address of this machine, and a --port that you may use.",
    });
  }
  const bound = (server.address() as AddressInfo).port;
  return {
    port: bound,
    url: `http://${host}:${bound}`,
    shutdown: () => new Promise((resolve) => server.close(() => resolve())),
  };
}
