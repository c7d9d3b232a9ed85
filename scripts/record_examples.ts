/**
 * Rewrites each example's `replay.jsonl` from `example_answers.ts`. Run it after any change to a
 * prompt or to feedback, since fixtures are found by the hash of the whole request.
 *
 * A run that misses names the request's hash, so each run yields the line for one more answer.
 */

import { join } from "node:path";
import { ptc, ROOT } from "../tests/support/ptc.ts";
import { type Answer, type Example, EXAMPLES } from "./example_answers.ts";

function line(request_hash: string, answer: Answer, turn: number): string {
  const response = "text" in answer ? { content: answer.text } : {
    content: "",
    tool_calls: [{ id: `call_${turn}`, name: "run_ptc_lisp", args: answer }],
  };
  return `${JSON.stringify({ schema_version: 1, request_hash, response })}\n`;
}

async function record({ folder, host, answers }: Example): Promise<void> {
  const cwd = join(ROOT, "fixtures/examples", folder);
  // An empty fixture file is refused, so the first run gets a line that nothing matches.
  const unmatched = line(`sha256:${"0".repeat(64)}`, { text: "" }, 0);
  let recorded = "";
  const attempt = (manifest: string) => {
    Deno.writeTextFileSync(join(cwd, "replay.jsonl"), recorded || unmatched);
    return ptc(["run", manifest, "--host-config", host], { cwd });
  };
  for (const [manifest, script] of Object.entries(answers)) {
    for (const [index, answer] of script.entries()) {
      const { stdout, stderr } = await attempt(manifest);
      const hash = /sha256:[0-9a-f]{64}/.exec(stderr)?.[0];
      if (!hash) {
        throw new Error(
          `${folder}/${manifest} did not ask for answer ${index + 1}:\n${stdout}${stderr}`,
        );
      }
      recorded += line(hash, answer, index + 1);
    }
    const { code, stdout, stderr } = await attempt(manifest);
    if (code !== 0) throw new Error(`${folder}/${manifest} fails on its answers:\n${stderr}`);
    console.log(`${folder}/${manifest}: ${stdout.trim()}`);
  }
}

for (const example of EXAMPLES) await record(example);
