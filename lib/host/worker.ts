import { PtcError } from "../config/diagnostic.ts";
import { connect, type Peer } from "./rpc.ts";
import { entryUrl } from "./self.ts";

/** What a worker may touch. Deno denies it everything else. */
export interface Grant {
  readonly env: string[];
  readonly net: string[];
  readonly run: string[];
  readonly read: string[];
  readonly write: string[];
}

export const KERNEL_GRANT: Grant = { env: [], net: [], run: [], read: [], write: [] };

type Methods = Parameters<typeof connect>[1];

export interface Thread<Remote extends Methods> extends Peer<Remote> {
  /** Resolves once the worker has crashed or been stopped. */
  readonly ended: Promise<void>;
  stop(): void;
}

/** Starts a worker confined to `grant`. */
export function startWorker<Remote extends Methods>(
  entry: "kernel_worker" | "provider_worker",
  grant: Grant,
  local: Methods,
): Thread<Remote> {
  // Deno takes an empty list to mean everything.
  const scoped = Object.entries(grant).map(([name, list]) => [name, list.length > 0 && list]);
  const permissions = { ...Object.fromEntries(scoped), ffi: false, import: false, sys: false };
  const worker = new Worker(entryUrl(entry), { type: "module", deno: { permissions } });
  const peer = connect<Remote>(worker, local);
  const ended = Promise.withResolvers<void>();
  const stop = (detail: string) => {
    ended.resolve();
    peer.fail(new PtcError("internal_error", { detail: `${entry}: ${detail}` }));
    worker.terminate();
  };
  worker.onerror = (event) => {
    event.preventDefault();
    stop(event.message);
  };
  return { ...peer, ended: ended.promise, stop: () => stop("stopped") };
}
