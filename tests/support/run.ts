import assert from "node:assert/strict";

/** Runs a command to its end, and fails with its output unless it succeeds. */
export async function run(command, args, options = {}) {
  const { success, stdout, stderr } = await new Deno.Command(command, { args, ...options })
    .output();
  const decoder = new TextDecoder();
  assert.ok(success, decoder.decode(stdout) + decoder.decode(stderr));
}
