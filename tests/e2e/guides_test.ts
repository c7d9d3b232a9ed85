import assert from "node:assert/strict";
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { startModelServer } from "../support/model_server.ts";
import { freePort } from "../support/port.ts";
import { ROOT } from "../support/ptc.ts";
import { reader, stepsOf } from "../support/walkthrough.ts";

const read = (path) => Deno.readTextFileSync(join(ROOT, path));

/** Lists the orders that the task names, then adds them up or gives up. */
function answer({ tools, messages }) {
  if (!tools) return { text: "Hi" };
  const [, status] = /Add up the (\w+) orders/.exec(JSON.stringify(messages));
  return {
    program: messages.some(({ role }) => role === "tool")
      ? `(if (= :ok (:status reply))
           (return {:total (sum-by :amount (:orders (:value reply)))})
           (fail "The orders could not be listed."))`
      : `(def reply (tool/orders.list {:status "${status}"})) (:status reply)`,
  };
}

Deno.test("the guides work as written, one after the other", async (t) => {
  await using model = startModelServer(Array(50).fill(answer));
  await using user = await reader();
  // Their titles start with their numbers.
  const guides = readdirSync(join(ROOT, "docs/guides")).map((file) => read(`docs/guides/${file}`));
  for (const guide of guides.sort()) {
    // The only two departures from the page: where the model is, and the port to serve on.
    const page = guide.replaceAll('"source": "llm",', `$& "base_url": "${model.url}",`)
      .replaceAll("4100", String(freePort()));
    assert.doesNotMatch(page, /"llm"(?!, "base_url")/);
    if (!await t.step(guide.split("\n")[0].slice(2), () => user.follow(stepsOf(page)))) return;
  }
  // Two calls for each of four live runs, and the doctor's: none for a replay or past the budget.
  assert.equal(model.requests.length, 9);
  for (const { headers } of model.requests) {
    assert.equal(headers.get("authorization"), "Bearer sk-or-your-key");
  }
});

Deno.test("the README's ptc commands work, and its tasks and Deno version exist", async () => {
  const readme = read("README.md");
  const tasks = [...readme.matchAll(/\btask ([a-z:]+)/g)].map(([, name]) => name);
  assert(tasks.includes("install") && tasks.includes("test"));
  assert.deepEqual(tasks.filter((name) => !(name in JSON.parse(read("deno.json")).tasks)), []);
  const versions = new Set(readme.match(/(?<=deno@)[\d.]+/g));
  assert.deepEqual([...versions], [JSON.parse(read("package.json")).optionalDependencies.deno]);
  const steps = stepsOf(readme).filter((step) => !step.command?.startsWith("deno task "));
  assert(steps.length >= 2);
  await using user = await reader();
  await user.follow(steps);
});

Deno.test("a page that shows the wrong output or hides a failure does not pass", async () => {
  await using user = await reader();
  for (const block of ["$ ptc repl -e '(+ 1 2)'\n4", "$ echo a; echo b\na…", "$ false"]) {
    const steps = stepsOf(`\`\`\`console\n${block}\n\`\`\``);
    await assert.rejects(user.follow(steps), /but the page shows/);
  }
});
