/**
 * The rules of the host document and the command contract, as cases in cases/*.jsonl. They start
 * the command nearly a thousand times, so they run only against a build, named in PTC_BIN.
 */

import assert from "node:assert/strict";
import { check } from "./cases/check.ts";

const AT_ONCE = 3;

const lines = ["host.jsonl", "contract.jsonl"].flatMap((name) =>
  Deno.readTextFileSync(new URL(`cases/${name}`, import.meta.url)).trim().split("\n")
).map((line) => JSON.parse(line));
const shared = Object.fromEntries(
  lines.filter((line) => line.define).map(({ define, value }) => [define, value]),
);
const topics = Map.groupBy(lines.filter((line) => line.id), ({ id }) => id.split("/")[0]);

for (const [topic, cases] of topics) {
  Deno.test(`the ${topic} rules hold`, { ignore: !Deno.env.has("PTC_BIN") }, async () => {
    const queue = cases.flatMap((one) => (one.each ?? [null]).map((item) => [one, item])).values();
    const broken = [];
    await Promise.all(Array.from({ length: AT_ONCE }, async () => {
      for (const [one, item] of queue) {
        const problems = await check(one, shared, item);
        if (problems.length) broken.push({ id: one.id, rule: one.rule, item, problems });
      }
    }));
    assert.deepEqual(broken, []);
  });
}
