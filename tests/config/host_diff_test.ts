import assert from "node:assert/strict";
import { diffHosts } from "../../lib/config/host_diff.ts";
import { loadHost } from "../../lib/config/mod.ts";
import { folder } from "../support/ptc.ts";
import { hostWith, llm, oauth, patch, stdio } from "./helpers.ts";

function directions(before, after) {
  using dir = folder({ "a.json": before, "b.json": after });
  const [a, b] = [loadHost(dir.path("a.json")), loadHost(dir.path("b.json"))];
  return [diffHosts(a, b), diffHosts(b, a)].map((all) => all.map((one) => one.direction).join());
}

const [upstream] = Object.keys(stdio.tools);
const tool = (change) => ({ tools: { [upstream]: change } });
const scope_ceiling = [...oauth.transport.oauth.scope_ceiling, "more"];

/** An installation, a change to it, and the verdicts on making and on undoing the change. */
const CHANGES = [
  [stdio, { tools: { description: { as: "more", effect: "read" } } }, "widens", "narrows"],
  [stdio, tool({ effect: "write" }), "widens", "widens"],
  [stdio, tool({ model_visible: true }), "widens", "narrows"],
  [stdio, tool({ error_feedback: "bounded" }), "widens", "narrows"],
  [stdio, tool({ pin: `sha256:${"0".repeat(64)}` }), "narrows", "widens"],
  [stdio, tool({ description: "Other words." }), "neutral", "neutral"],
  [stdio, { transport: { command: "other" } }, "widens", "widens"],
  [stdio, { transport: { inherit_environment: false } }, "narrows", "widens"],
  [stdio, { ceilings: { timeout_ms: 9000 } }, "widens", "narrows"],
  [stdio, { accepts_data: ["private_inspection", "normal"] }, "widens", "narrows"],
  [stdio, { data_class: "private_inspection" }, "narrows", "widens"],
  [oauth, { transport: { oauth: { scope_ceiling } } }, "widens", "narrows"],
  [oauth, { transport: { oauth: { issuer: "https://other.example" } } }, "widens", "widens"],
  [llm, { model: "openai:other" }, "widens", "widens"],
  [llm, { base_url: "https://gateway.example" }, "widens", "widens"],
  [llm, { params: { temperature: 1.5 } }, "neutral", "neutral"],
  [llm, { params: { max_tokens: 10 } }, "narrows", "widens"],
];

Deno.test("a change to an installation is judged by what it lets a run do", () => {
  for (const [zebra, change, ...verdicts] of CHANGES) {
    const found = directions(hostWith({ zebra }), hostWith({ zebra: patch(zebra, change) }));
    assert.deepEqual(found, verdicts, JSON.stringify(change));
  }
});

Deno.test("a change outside the installations is judged too", () => {
  const plain = { install: {}, credentials: { key: { env: "A" } } };
  for (
    const [change, ...verdicts] of [
      [{ limits: { run_duration_ms: 3_600_000 } }, "widens", "narrows"],
      [{ limits: { llm_total_tokens: 5 } }, "narrows", "widens"],
      [{ credentials: { key: { env: "B" } } }, "widens", "widens"],
      [{ credentials: { key: { file: "A" } } }, "widens", "widens"],
      [{ runtime: { stdio_launcher: "/bin/launch" } }, "widens", "widens"],
      [{ install: { stdio } }, "widens", "narrows"],
    ]
  ) {
    assert.deepEqual(directions(plain, { ...plain, ...change }), verdicts, JSON.stringify(change));
  }
});
