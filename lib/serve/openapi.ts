/** The OpenAPI 3.1 description of a server, built from its applications' contracts. */

import type { Application } from "../host/application.ts";
import { VERSION } from "../host/self.ts";
import { type JsonObject, stringifyJson } from "../json/mod.ts";
import { schemasOf } from "./schemas.ts";
import { MAX_BODY_BYTES } from "./service.ts";

const STRING = { type: "string" };

const object = (properties: JsonObject, optional: JsonObject = {}): JsonObject => (
  { type: "object", required: Object.keys(properties), properties: { ...properties, ...optional } }
);
const content = (schema: JsonObject) => ({ "application/json": { schema } });
const failure = (description: string) => (
  { description, content: content({ $ref: "#/components/schemas/Failure" }) }
);

export function openApi(applications: ReadonlyMap<string, Application>): string {
  const runs = [...applications].map(([name, one]) => [`/runs/${name}`, { post: run(name, one) }]);
  const get = (operationId: string, responses: Record<number, string>, more: JsonObject = {}) => {
    const described = Object.entries(responses).map((
      [code, text],
    ) => [code, { description: text }]);
    return { get: { operationId, responses: Object.fromEntries(described), ...more } };
  };
  const open = { security: [] };
  const error = object({ code: STRING, message: STRING }, {
    phase: STRING,
    path: { type: ["string", "null"] },
    retryable: { type: "boolean" },
  });
  return stringifyJson({
    openapi: "3.1.0",
    info: { title: "ptc serve", version: VERSION },
    security: [{ token: [] }],
    paths: {
      ...Object.fromEntries(runs),
      "/health/live": get("live", { 200: "The process answers." }, open),
      "/health/ready": get("ready", { 200: "Runs can start.", 503: "They cannot." }, open),
      "/metrics": get("metrics", { 200: "Metrics in Prometheus's text format." }),
    },
    components: {
      securitySchemes: { token: { type: "http", scheme: "bearer" } },
      schemas: {
        Failure: object({ status: { const: "error" }, error }, {
          run_ref: STRING,
          execution: { type: "object" },
        }),
      },
    },
  });
}

function run(name: string, application: Application): JsonObject {
  const { input, result: value = {}, description } = schemasOf(application);
  const result = application.private
    ? object({ result_class: { const: "private" } })
    : object({ result_class: { const: "normal" }, value });
  const envelope = object({
    schema_version: { const: 4 },
    status: { const: "ok" },
    run_ref: STRING,
    execution: { type: "object" },
    result,
  });
  return {
    operationId: `run_${name}`,
    summary: description ?? `Run ${name}`,
    requestBody: { required: true, content: content(input) },
    responses: {
      200: {
        description: "The run's envelope; or, as a stream, its trace events and then its envelope.",
        content: { ...content(envelope), "text/event-stream": { schema: STRING } },
      },
      400: failure("The input is not a JSON object, or breaks the input contract."),
      401: failure("The bearer token is missing or wrong."),
      403: failure("The Host or Origin is not allowed."),
      413: failure(`The body is larger than ${MAX_BODY_BYTES} bytes.`),
      422: failure("The run failed."),
      429: failure("Too many runs are under way."),
      500: failure("ptc failed, or could not write an artifact."),
      503: failure("A provider is unavailable, or the server is shutting down."),
    },
  };
}
