/** The server's routes. */

import { Hono } from "hono";
import { HttpError, readBody } from "../../providers/http.ts";
import { streamRun } from "./events.ts";
import { hasBearer, hostAllowed, originAllowed } from "./guard.ts";
import { mcpOverHttp } from "./mcp.ts";
import { openApi } from "./openapi.ts";
import { answer, json } from "./responses.ts";
import { MAX_BODY_BYTES, Refusal, type Service } from "./service.ts";
import type { Tool } from "./tools.ts";

/** Who may call. */
export interface Access {
  readonly token: string;
  /** Names that a request's Host may have, beside `localhost` and IP addresses. */
  readonly hosts: readonly string[];
}

export function routes(
  service: Service,
  tools: readonly Tool[],
  access: Access,
): (request: Request) => Response | Promise<Response> {
  const app = new Hono();
  const mcp = mcpOverHttp(service, tools);
  const description = openApi(service.applications);

  // Probes come from anywhere, and learn nothing.
  app.get("/health/live", () => json(200, '{"status":"live"}'));
  app.get("/health/ready", async () => {
    return await service.ready()
      ? json(200, '{"status":"ready"}')
      : json(503, '{"status":"unready"}');
  });
  app.use(async (context, next) => {
    const refusal = unauthorized(context.req.raw, access);
    return refusal ? answer(refusal) : await next();
  });

  app.get("/metrics", () => {
    const headers = { "content-type": "text/plain; version=0.0.4; charset=utf-8" };
    return new Response(service.metrics.render(), { headers });
  });
  app.get("/openapi.json", () => json(200, description));
  app.post("/runs/:name", ({ req }) => run(service, req.param("name"), req.raw));
  app.post("/mcp", async ({ req: { raw } }) => {
    const body = await service.receive(() => bodyOf(raw));
    return body instanceof Refusal ? answer(body) : await mcp(raw, body);
  });
  app.on("ALL", ["/runs/:name", "/mcp"], () => answer(new Refusal(405, "post_only", "Use POST.")));
  app.notFound(() => answer(new Refusal(404, "not_found", "/openapi.json lists the paths.")));
  return (request) => app.fetch(request);
}

function unauthorized(request: Request, { token, hosts }: Access): Refusal | undefined {
  if (!hostAllowed(request, hosts)) {
    const message = "The server does not go by this Host. Start it with --allow-host NAME.";
    return new Refusal(403, "host_forbidden", message);
  }
  if (!originAllowed(request)) {
    return new Refusal(403, "origin_forbidden", "Pages of other origins may not call the server.");
  }
  if (hasBearer(request, token)) return undefined;
  const message = "Send the server's PTC_SERVE_TOKEN in the header Authorization: Bearer TOKEN.";
  return new Refusal(401, "unauthorized", message);
}

async function run(service: Service, name: string, request: Request): Promise<Response> {
  if (!service.applications.has(name)) {
    const served = [...service.applications.keys()].join(", ");
    return answer(new Refusal(404, "application_unknown", `The applications are ${served}.`));
  }
  const input = service.refusal() ?? await service.receive(() => bodyOf(request));
  if (input instanceof Refusal) return answer(input);
  const { signal, headers } = request;
  if (!headers.get("accept")?.includes("text/event-stream")) {
    return answer(await service.run(name, input, { signal }));
  }
  return await streamRun(signal, (options) => service.run(name, input, options));
}

async function bodyOf(request: Request): Promise<Uint8Array | Refusal> {
  const length = request.headers.get("content-length");
  const chunked = length === null || request.headers.has("transfer-encoding");
  try {
    if (chunked) return await readBody(new Response(request.body), MAX_BODY_BYTES);
    if (Number(length) <= MAX_BODY_BYTES) return await request.bytes();
  } catch (error) {
    if (!(error instanceof HttpError && error.reason === "too_large")) {
      return new Refusal(400, "body_incomplete", "The request ended before its body did.");
    }
  }
  return new Refusal(413, "body_too_large", `A body may have at most ${MAX_BODY_BYTES} bytes.`);
}
