/** What the page can ask. A request names a run by its id, and never a path. */

import { joinPath } from "../config/files.ts";
import type { Project } from "../config/plan.ts";
import type { Target } from "../config/target.ts";
import { block, componentEntries, type Inspected, programEntries, spanBlocks } from "./blocks.ts";
import { conversationEntries } from "./conversation.ts";
import type { ProjectView } from "./page/wire.ts";
import { Refusal } from "./refusal.ts";
import { ReplSession } from "./repl_session.ts";
import { RunIndex } from "./run_index.ts";
import { inspectRun, type Source, viewRun } from "./runs.ts";

const MAX_FORM_BYTES = 1_000_000;

/** It is given the path's segments that stood at each `*` of its route. */
type Handler = (request: Request, ...segments: string[]) => unknown;

export interface Api {
  /** Resolves with the answer's JSON value, or rejects with a `Refusal`. */
  answer(request: Request, path: string): Promise<unknown>;
  close(): Promise<void>;
}

export function openApi(target: Target, project: Project): Api {
  const { file, dir, artifacts, viewer } = project;
  const folder = (name: string) => joinPath(artifacts?.root ?? joinPath(dir, ".ptc"), name);
  const source: Source = {
    target,
    project,
    traces: folder("traces"),
    inspection: folder("inspection"),
  };
  const index = new RunIndex(source.traces, viewer.private);
  const repl = new ReplSession(source.traces);
  const inspected =
    (view: (run: Inspected, segment: string) => unknown): Handler => async (_, id, segment) =>
      view(await inspectRun(source, id), segment);

  const routes: Record<string, Handler> = {
    "GET project": (): ProjectView => ({
      name: dir.slice(dir.lastIndexOf("/") + 1),
      file,
      tracing: artifacts?.trace === true,
      private: viewer.private,
      repl: viewer.repl,
    }),
    "GET runs": ({ url }) => index.list(new URL(url).searchParams),
    "GET runs/*": (_, id) => viewRun(source, id),
    "GET runs/*/conversation": inspected(conversationEntries),
    "GET runs/*/programs": inspected(programEntries),
    "GET runs/*/components": inspected(componentEntries),
    "GET runs/*/spans/*": inspected(spanBlocks),
    "GET analysis/runs/*/conversation": inspected(({ id, evidence }) => evidence.conversation(id)),
    ...viewer.repl && {
      "POST repl": async (request) => repl.evaluate(await formOf(request), request.signal),
      "DELETE repl": async () => {
        await repl.close();
        return block("", "The next form reads the traces afresh.");
      },
    } satisfies Record<string, Handler>,
  };
  const patterns = Object.entries(routes).map(([route, handler]) => (
    { pattern: new RegExp(`^${route.replaceAll("*", "([^/]+)")}$`), handler }
  ));
  return {
    async answer(request, path) {
      for (const { pattern, handler } of patterns) {
        const match = pattern.exec(`${request.method} ${path}`);
        if (match) return await handler(request, ...match.slice(1).map(decodeURIComponent));
      }
      throw new Refusal(404, "not_found", "The viewer has no such route.");
    },
    close: () => repl.close(),
  };
}

function formOf(request: Request): Promise<string> {
  // A body of unstated length could be of any.
  if (Number(request.headers.get("content-length") ?? Infinity) <= MAX_FORM_BYTES) {
    return request.text();
  }
  throw new Refusal(
    413,
    "too_large",
    `A form needs a Content-Length of at most ${MAX_FORM_BYTES}.`,
  );
}
