import { PtcError } from "../../config/diagnostic.ts";
import { connect, type Peer } from "./rpc.ts";

type Methods = Parameters<typeof connect>[1];

export interface Thread<Remote extends Methods> extends Peer<Remote> {
  /** Resolves once the worker has crashed or been stopped. */
  readonly ended: Promise<void>;
  stop(): void;
}

/** The means to call a worker, whose open calls fail when it ends. */
export function threadOf<Remote extends Methods>(worker: Worker, local: Methods): Thread<Remote> {
  const peer = connect<Remote>(worker, local);
  const ended = Promise.withResolvers<void>();
  const stop = (detail: string) => {
    ended.resolve();
    peer.fail(new PtcError("internal_error", { detail: `A worker ended: ${detail}` }));
    worker.terminate();
  };
  worker.onerror = (event) => {
    event.preventDefault();
    stop(event.message);
  };
  return { ...peer, ended: ended.promise, stop: () => stop("stopped") };
}
