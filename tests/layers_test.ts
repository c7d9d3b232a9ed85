import assert from "node:assert/strict";
import { readdirSync } from "node:fs";
import { dirname, join } from "node:path";
import { ROOT } from "./support/ptc.ts";

/** A file may import from its own layer and those after it. */
const LAYERS = [
  ["lib/cli/", "lib/serve/", "lib/viewer/", "lib/mod.ts"],
  ["lib/host/"],
  ["providers/"],
  ["lib/evidence/"],
  ["lib/kernel/"],
  ["lib/config/", "schemas/", "lib/preludes/"],
  ["lib/lisp/"],
  ["lib/json/"],
];

const sources = ["lib", "providers", "schemas"]
  .flatMap((top) => readdirSync(join(ROOT, top), { recursive: true }).map((f) => join(top, f)))
  .filter((file) => /\.tsx?$/.test(file));
const read = (file) => Deno.readTextFileSync(join(ROOT, file));
const layerOf = (file) => LAYERS.findIndex((layer) => layer.some((it) => file.startsWith(it)));

Deno.test("imports point down only", () => {
  const upward = sources.flatMap((file) => {
    assert.notEqual(layerOf(file), -1, `${file} is in no layer`);
    return [...read(file).matchAll(/(?:from |import\()"(\.[^"]+\.tsx?)"/g)]
      .map(([, path]) => join(dirname(file), path))
      .filter((target) => layerOf(target) < layerOf(file))
      .map((target) => `${file} -> ${target}`);
  });
  assert.deepEqual(upward, []);
});

Deno.test("the language and the kernel name no I/O", () => {
  const pure = sources.filter((file) => /^lib\/(lisp|kernel|json)\//.test(file));
  assert(pure.length > 50);
  const io = /\bDeno\.\w|\bfetch\(|\bprocess\.\w|\bconsole\.\w|"node:|\bWebSocket\b|new Worker\b/;
  assert.deepEqual(pure.filter((file) => io.test(read(file))), []);
});
