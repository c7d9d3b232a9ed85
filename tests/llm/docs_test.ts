import assert from "node:assert/strict";
import { PAGE, withRouteTable } from "../../scripts/model_routes.ts";

Deno.test("the manual's table of routes is the one that preflight gives", async () => {
  const page = Deno.readTextFileSync(PAGE);
  assert.match(page, /<!-- deno-fmt-ignore -->\n\| Selector/);
  assert.equal(page, await withRouteTable(page), "run: deno run -A scripts/model_routes.ts");
});
