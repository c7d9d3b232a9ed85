import assert from "node:assert/strict";
import { print } from "../../lib/lisp/core.ts";
import { evaluate } from "./run.ts";

export async function valueOf(source, options = {}) {
  const outcome = await evaluate(source, options);
  assert.equal(outcome.error?.message, undefined, source);
  return outcome.value;
}

export async function printed(source, options = {}) {
  return print(await valueOf(source, options));
}

/** Checks lines of `source => printed`, or `source => !kind words of the message`. */
export async function examples(table, options = {}) {
  for (const line of table.trim().split("\n")) {
    const [source, expected] = line.trim().split(" => ");
    if (expected.startsWith("!")) {
      const { error } = await evaluate(source, options);
      const [kind, ...words] = expected.slice(1).split(" ");
      assert.equal(error?.kind, kind, `${source}: ${error?.message}`);
      assert.ok(error.message.includes(words.join(" ")), `${source}: ${error.message}`);
    } else assert.equal(await printed(source, options), expected, source);
  }
}
