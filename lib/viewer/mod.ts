/** The viewer: a web page over a project's traces. */

import type { Project } from "../config/plan.ts";
import type { Target } from "../config/target.ts";
import { EvidenceError } from "../evidence/mod.ts";
import { type Json, stringifyJson } from "../json/mod.ts";
import { hasBearer, hostAllowed, originAllowed } from "../serve/guard.ts";
import { listen } from "../serve/listen.ts";
import { openApi } from "./api.ts";
import { pageAssets, securityHeaders } from "./assets.ts";
import { Refusal } from "./refusal.ts";

const API = "/api/";

export interface ViewerOptions {
  readonly hostname: string;
  readonly port: number;
  /** What every request for data must then bear. The page itself holds none. */
  readonly token?: string;
}

export interface Viewer {
  readonly port: number;
  close(): Promise<void>;
}

/** Throws a `PtcError` if the address cannot be listened on. */
export async function startViewer(
  target: Target,
  project: Project,
  options: ViewerOptions,
): Promise<Viewer> {
  const { hostname, port, token } = options;
  const api = openApi(target, project);
  const assets = pageAssets();
  const headers = securityHeaders();
  const reply = (status: number, type: string, body: string) =>
    new Response(body, {
      status,
      headers: { ...headers, "content-type": `${type}; charset=utf-8` },
    });
  const json = (status: number, value: unknown) =>
    reply(status, "application/json", stringifyJson(value as Json));

  const server = await listen(hostname, port, async (request) => {
    try {
      admit(request, token);
      const { pathname } = new URL(request.url);
      const asset = request.method === "GET" && assets.get(pathname);
      if (asset) return reply(200, asset.type, asset.text);
      if (token && !hasBearer(request, token)) {
        const message =
          "This viewer needs its token. Open the whole address that ptc viewer printed.";
        throw new Refusal(401, "token_required", message);
      }
      if (!pathname.startsWith(API)) throw new Refusal(404, "not_found", "There is no such page.");
      return json(200, await api.answer(request, pathname.slice(API.length)));
    } catch (error) {
      const { status, problem } = refusalFor(error);
      return json(status, problem);
    }
  });
  return {
    port: server.port,
    async close() {
      await api.close();
      await server.shutdown();
    },
  };
}

/** A page that points its own name at this machine has no token, so with one any name will do. */
function admit(request: Request, token: string | undefined): void {
  if (!token && !hostAllowed(request)) {
    throw new Refusal(403, "host_refused", "Open the viewer at localhost or at an IP address.");
  }
  if (!originAllowed(request)) {
    throw new Refusal(403, "origin_refused", "Only the viewer's own page may ask it.");
  }
}

function refusalFor(error: unknown): Refusal {
  if (error instanceof Refusal) return error;
  if (error instanceof URIError) {
    return new Refusal(400, "invalid_path", "The path is badly escaped.");
  }
  if (error instanceof EvidenceError) {
    return new Refusal(422, error.reason, `The evidence cannot be read: ${error.message}.`);
  }
  return new Refusal(500, "internal_error", `The viewer failed: ${error}`);
}
