// Runs under Node, in the folder that the peers are installed in. Each line in names a sandbox, a
// program and an input file; each line out has the time from JSON text to JSON text, and the text.

import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import process from "node:process";
import { createInterface } from "node:readline";
import { pathToFileURL } from "node:url";

const { resolve } = createRequire(`${process.cwd()}/`);
const load = (name) => import(pathToFileURL(resolve(name)));
const { Monty } = await load("./node_modules/@pydantic/monty/wrapper.js");
const { getQuickJS, shouldInterruptAfterDeadline } = await load("quickjs-emscripten");
const quickJs = await getQuickJS();

const SECONDS = 600;
const BYTES = 1_600_000_000;
const limits = { maxDurationSecs: SECONDS, maxMemory: BYTES, maxRecursionDepth: 1000 };

const sandboxes = {
  monty(program, text) {
    const code = `import json\n${program}\njson.dumps(run(json.loads(text)))`;
    return new Monty(code, { inputs: ["text"] }).run({ inputs: { text }, limits });
  },
  quickjs(program, text) {
    const runtime = quickJs.newRuntime();
    runtime.setMemoryLimit(BYTES);
    runtime.setInterruptHandler(shouldInterruptAfterDeadline(Date.now() + SECONDS * 1000));
    const context = runtime.newContext();
    context.newString(text).consume((handle) => context.setProp(context.global, "text", handle));
    const result = context.evalCode(`JSON.stringify((${program})(JSON.parse(text)))`);
    const output = context.unwrapResult(result).consume(context.getString);
    context.dispose();
    runtime.dispose();
    return output;
  },
};

for await (const line of createInterface({ input: process.stdin })) {
  const { sandbox, program, file } = JSON.parse(line);
  const text = readFileSync(file, "utf8");
  const start = performance.now();
  const output = sandboxes[sandbox](program, text);
  console.log(JSON.stringify({ ms: performance.now() - start, output }));
}
