import type { Application } from "../host/application.ts";
import { type JsonObject, parseJson } from "../json/mod.ts";
import { closeContract } from "../json/schema/mod.ts";

/**
 * An application's contracts as ordinary JSON Schemas, which spell out that objects are closed.
 * Its entry's signature and docstring stand in for an input contract.
 */
export function schemasOf(
  application: Application,
): { input: JsonObject; result: JsonObject | undefined; description: string | undefined } {
  const [input, result] = [application.contracts.input, application.contracts.result].map(
    (text) => {
      if (text === null) return undefined;
      const { $schema: _, $id: __, ...declared } = parseJson(text) as JsonObject;
      return { ...declared, ...closeContract(declared), type: "object" } as JsonObject;
    },
  );
  const { doc, input: signed } = application.entry;
  return {
    input: input ?? parseJson(signed ?? '{"type":"object"}') as JsonObject,
    result: application.private ? undefined : result,
    description: typeof input?.description === "string" ? input.description : doc ?? undefined,
  };
}
