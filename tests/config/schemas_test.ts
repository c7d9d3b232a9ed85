import assert from "node:assert/strict";
import { Validator } from "@cfworker/json-schema";
import { hostWith, llm, manifest, oauth, patch, stdio, trace } from "./helpers.ts";

function accepts(name, document) {
  const schema = Deno.readTextFileSync(
    new URL(`../../schemas/ptc-${name}.schema.json`, import.meta.url),
  );
  return new Validator(JSON.parse(schema), "2020-12").validate(document).valid;
}

Deno.test("the published schemas judge documents as loading does", () => {
  const project = { kind: "ptc-project", version: 1, application: { path: "ptc.json" } };
  assert(accepts("host-config", hostWith({ llm, stdio, oauth, trace })));
  assert(accepts("application-manifest", manifest));
  assert(accepts("project-config", project));
  for (
    const zebra of [
      { ...llm, cache: null },
      { ...llm, other: 1 },
      { ...stdio, tools: {} },
      patch(stdio, { ceilings: { timeout_ms: 0 } }),
    ]
  ) {
    assert(!accepts("host-config", hostWith({ zebra })));
  }
  assert(
    !accepts("application-manifest", { ...manifest, limits: { local_preflight_timeout_ms: 100 } }),
  );
  assert(!accepts("project-config", { ...project, application: { path: "../ptc.json" } }));
});
