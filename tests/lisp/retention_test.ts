// The heap limit counts what a value is made of, so nothing else may stay alive behind one.

import assert from "node:assert/strict";
import { LIMITS } from "./run.ts";

/** The bytes that the engine keeps for the outcome of `source`, in a process of its own. */
async function retained(source: string) {
  const script = `
    import { evaluate } from ${JSON.stringify(import.meta.resolve("./run.ts"))};
    const used = () => (gc(), gc(), Deno.memoryUsage().heapUsed + Deno.memoryUsage().external);
    const before = used();
    const outcome = await evaluate(Deno.args[0], { limits: { timeoutMs: 60_000 } });
    console.log(JSON.stringify({ bytes: used() - before, error: outcome.error?.kind }));`;
  const args = ["eval", "--v8-flags=--expose-gc", script, source];
  const { stdout } = await new Deno.Command(Deno.execPath(), { args, stderr: "inherit" }).output();
  return JSON.parse(new TextDecoder().decode(stdout));
}

const PROGRAMS = {
  "an index for keys that were repeated": `(let [ks (vec (take 200000 (cycle (range 40))))]
    (mapv (fn [_] (zipmap ks ks)) (range 40)))`,
  "the wider maps that were made of it": `(mapv
    (fn [i] (let [m {i 1}] (reduce #(assoc %1 %2 1) m (range -31 0)) m)) (range 4000))`,
  "a key that it was asked for": `(mapv
    (fn [i] (let [m (zipmap (range i (+ i 40)) (range))] (get m (range 100000)) m)) (range 120))`,
  "an order of its keys that is not counted": `(let [large (zipmap (range 20000) (range))]
    (mapv (fn [i] (let [m (assoc large (- -1 i) 1)] (first m) m)) (range 1500)))`,
};

for (const [name, source] of Object.entries(PROGRAMS)) {
  Deno.test(`a map does not keep ${name}`, async () => {
    const { bytes, error } = await retained(source);
    if (error) assert.equal(error, "memory_exceeded");
    else assert.ok(bytes < LIMITS.heapBytes * 4, `${bytes} bytes are kept`);
  });
}

for (const step of ["(str text (mod i 10))", '(str text (mod i 10) "")']) {
  Deno.test(`short strings built by ${step} keep no chain of links`, async () => {
    const { bytes, error } = await retained(`(mapv
      (fn [n] (reduce (fn [text i] ${step}) (str n) (range 200))) (range 15000))`);
    assert.equal(error, undefined);
    assert.ok(bytes < LIMITS.heapBytes, `${bytes} bytes are kept`);
  });
}

Deno.test("a vector does not keep the room of what was popped", async () => {
  const { bytes, error } = await retained(`(mapv
    (fn [_] (loop [v [] i 0]
              (cond (< i 100000) (recur (conj v i) (inc i))
                    (> (count v) 30) (recur (pop v) i)
                    :else v)))
    (range 60))`);
  assert.equal(error, undefined);
  assert.ok(bytes < LIMITS.heapBytes, `${bytes} bytes are kept`);
});
