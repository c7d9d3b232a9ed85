// Runs the conformance cases. CASES=regex picks some by id.
import assert from "node:assert/strict";
import { print } from "../../lib/lisp/mod.ts";
import { evaluate } from "./run.ts";

const wanted = new RegExp(Deno.env.get("CASES") ?? "");
const limits = { timeoutMs: 10_000, heapBytes: 128_000_000 };

for (const file of ["lisp-core.jsonl", "lisp-clojure.jsonl"]) {
  Deno.test(`programs give the values recorded in ${file}`, async () => {
    const lines = Deno.readTextFileSync(new URL(`cases/${file}`, import.meta.url)).trim();
    const failures = [];
    for (const { id, source, printed, error } of lines.split("\n").map((l) => JSON.parse(l))) {
      if (!wanted.test(id)) continue;
      const outcome = await evaluate(`(pr-str (do ${source}\n))`, { limits, tools: new Set() });
      const actual = outcome.status === "error"
        ? `error ${outcome.error.kind}`
        : outcome.status === "failed"
        ? "error explicit_failure"
        : outcome.status === "returned"
        ? print(outcome.value)
        : outcome.value;
      const expected = printed ?? `error ${error}`;
      if (actual === expected) continue;
      const message = outcome.status === "error" ? ` (${outcome.error.message})` : "";
      failures.push(
        `${id}: ${source.slice(0, 200)}\n  want ${expected}\n  got  ${actual}${message}`,
      );
    }
    assert.ok(failures.length === 0, `${failures.length} failed\n${failures.join("\n")}`);
  });
}
