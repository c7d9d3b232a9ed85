import { PtcError } from "../config/diagnostic.ts";
import { systemReason } from "../host/disk.ts";
import { muteLegacyAbortNotice } from "../host/self.ts";

/** Above the usual 511, so that a burst of connections waits rather than being dropped. */
const BACKLOG = 4096;

/** Starts an HTTP server, on a free port if `port` is 0. Throws a `PtcError` if it cannot. */
export function listen(
  hostname: string,
  port: number,
  handler: (request: Request) => Response | Promise<Response>,
): { server: Deno.HttpServer<Deno.NetAddr>; url: string } {
  const host = hostname.includes(":") ? `[${hostname}]` : hostname;
  muteLegacyAbortNotice();
  try {
    const server = Deno.serve({ hostname, port, tcpBacklog: BACKLOG, onListen() {} }, handler);
    return { server, url: `http://${host}:${server.addr.port}` };
  } catch (error) {
    throw new PtcError("invalid_arguments", {
      message: "the address cannot be listened on",
      detail: `${host}:${port}: ${systemReason(error)}`,
      remedy: error instanceof Deno.errors.AddrInUse
        ? "Stop what listens there, or choose another --port; 0 takes a free one."
        : "Choose an address of this machine, and a --port that you may use.",
    });
  }
}
