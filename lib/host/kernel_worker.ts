/** The kernel worker: runs PTC-Lisp with no permission, and never sees a credential. */

import type { Application, Input } from "../config/plan.ts";
import * as kernel from "../kernel/mod.ts";
import type { ProviderDescription, ProviderPort } from "../kernel/provider_port.ts";
import type { ProviderCalls } from "./provider_worker.ts";
import { connect, type Endpoint } from "./rpc.ts";

interface Opened {
  readonly compiled: Awaited<ReturnType<typeof kernel.compile>>;
  input?: ReturnType<typeof kernel.readInput>;
  providers?: kernel.Providers;
}

/** The part of a run's options that crosses between threads. */
export type RunRequest = Pick<kernel.RunOptions, "runId" | "startedAt" | "trace" | "warnings">;

const applications = new Map<number, Opened>();
const running = new Map<string, AbortController>();

const methods = {
  /** Compiles an application, and checks the input that its runs take. */
  async open(id: number, application: Application, dir: string, input: Input) {
    const opened: Opened = { compiled: await kernel.compile(application, dir) };
    opened.input = kernel.readInput(opened.compiled, input);
    applications.set(id, opened);
  },
  summarize: (id: number) => kernel.summarize(applications.get(id)!.compiled),
  attach(id: number, port: MessagePort, descriptions: readonly ProviderDescription[]) {
    applications.get(id)!.providers = { port: remotePort(port, descriptions), descriptions };
  },
  async run(id: number, request: RunRequest) {
    const { compiled, input, providers } = applications.get(id)!;
    const controller = new AbortController();
    running.set(request.runId, controller);
    try {
      return await kernel.run(compiled, input!, {
        ...request,
        providers,
        signal: controller.signal,
      });
    } finally {
      running.delete(request.runId);
    }
  },
  interrupt: (runId: string) => running.get(runId)?.abort(),
  close: (id: number) => void applications.delete(id),
};

export type KernelWorker = typeof methods;

connect(globalThis as unknown as Endpoint, methods);

function remotePort(port: MessagePort, descriptions: readonly ProviderDescription[]): ProviderPort {
  const providers = connect<ProviderCalls>(port, {});
  return {
    describe: () => Promise.resolve(descriptions),
    quote: (call) => providers.call("quote", call).catch(() => null),
    call: (call) => providers.call("call", call),
    cancel: (runId, callId) => providers.send("cancel", runId, callId),
    close: (runId) => providers.send("close", runId),
  };
}
