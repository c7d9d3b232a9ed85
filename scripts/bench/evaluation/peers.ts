/** The rival sandboxes, in a Node process. */

import { spawn } from "node:child_process";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { ROOT } from "../../bundle.ts";
import { output } from "../measure.ts";

const PACKAGES = ["@pydantic/monty@0.0.18", "quickjs-emscripten@0.32.0"];
const FOLDER = join(ROOT, ".peers/evaluation");

/** One evaluation: its milliseconds, and its result as JSON text. */
export interface Timed {
  readonly ms: number;
  readonly output: string;
}

export interface Peers extends Disposable {
  /** Evaluates `program` on the JSON in `file`, in a fresh sandbox with limits on. */
  evaluate(sandbox: "monty" | "quickjs", program: string, file: string): Promise<Timed>;
}

export function installPeers(): void {
  Deno.mkdirSync(FOLDER, { recursive: true });
  const flags = ["--silent", "--save-exact", "--prefer-offline", "--no-audit", "--ignore-scripts"];
  output(["npm", "install", "--prefix", FOLDER, ...flags, ...PACKAGES], FOLDER);
}

export function startPeers(): Peers {
  const script = join(import.meta.dirname!, "sandboxes.mjs");
  const node = spawn("node", [script], { cwd: FOLDER, stdio: ["pipe", "pipe", "inherit"] });
  const answers = createInterface({ input: node.stdout })[Symbol.asyncIterator]();
  return {
    async evaluate(sandbox, program, file) {
      node.stdin.write(`${JSON.stringify({ sandbox, program, file })}\n`);
      const { done, value } = await answers.next();
      if (done) throw new Error(`${sandbox} failed`);
      return JSON.parse(value);
    },
    [Symbol.dispose]: () => void node.stdin.end(),
  };
}
