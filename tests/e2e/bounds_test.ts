import assert from "node:assert/strict";
import { application, finished, folder, spawnPtc } from "../support/ptc.ts";

const TIMEOUT_MS = 700;
const BIG = '(.repeat "0123456789" 100000)';
const SHARED = "(reduce (fn [v _] [v v]) [1] (range 60))";
const DEEP = "(reduce (fn [v _] [v]) [] (range 60000))";
const keeping = (item) => `(let [big ${BIG}] (loop [v [] i 0] (recur (conj v ${item}) (inc i))))`;

const ATTACKS = [
  "(loop [] (recur))",
  "(defn f [n] (inc (f n))) (f 1)",
  "(range 1e12)",
  '(loop [s "x"] (recur (str s s)))',
  "(loop [x 3] (recur (* x x)))",
  '(re-find #"(a+)+$" (str (.repeat "a" 50) "b"))',
  '(format "%999999999d" 1)',
  `(pr-str ${DEEP})`,
  `(pr-str ${SHARED})`,
  `(= ${SHARED} ${SHARED})`,
  `(defn f [] (let [s (str/upper-case ${BIG})] (+ (f) (count s)))) (f)`,
  keeping("(subs (str i big big big) 0 30)"),
  keeping('(re-find #"\\d{20}" (str i big big))'),
  keeping('(first (str/split (str i "abcdefghijklmnop," big big) #","))'),
  keeping('(let [s (str big "x")] (count s) s)'),
  `(defn f [x] ${"(map f x)".repeat(14_000)}) (loop [] (f []) (recur))`,
  `(defn g [x] x) (defn f [x] ${"(if (g x) (g x) 2)".repeat(500)}) (loop [] (f 1) (recur))`,
  `${Array.from({ length: 9000 }, (_, i) => `(def a${i} 1)`).join("")}
   (pmap (fn [_] (def z 1)) (range 100000))`,
];

/** The most memory that the process has had, in MiB, or 0 once it has ended. Linux only. */
function peakMemory(pid: number): Promise<number> {
  return Deno.readTextFile(`/proc/${pid}/status`)
    .then((status) => Number(status.match(/VmHWM:\s*(\d+)/)?.[1] ?? 0) / 1024, () => 0);
}

Deno.test("hostile programs end at a limit in time and memory, and the mission goes on", async () => {
  const files = application(
    `(return (for [source (:attacks input)]
       (let [{:keys [kind duration_ms]} (kernel/eval-source "m" source)]
         [kind duration_ms (:value (kernel/eval-source "m" "(+ 1 2)"))])))`,
    {
      missions: { m: {} },
      input: { path: "input.json" },
      limits: { evaluation_timeout_ms: TIMEOUT_MS, subordinate_evaluations: 64 },
    },
  );
  files["ptc.json"].workflow.components[0].dependencies = ["kernel"];
  files["ptc.json"].workflow.components.push({ library: "kernel" });
  using app = folder({ ...files, "input.json": { attacks: ATTACKS } });
  const child = spawnPtc(["run", "ptc.json"], { cwd: app.dir });
  await child.stdin.close();
  let peak = 0;
  const watch = setInterval(async () => peak = Math.max(peak, await peakMemory(child.pid)), 50);
  const { code, stdout, stderr } = await finished(child).finally(() => clearInterval(watch));
  assert.equal(code, 0, stderr);
  const results = JSON.parse(stdout);
  assert.equal(results.length, ATTACKS.length);
  for (const [i, [kind, ms, next]] of results.entries()) {
    const attack = ATTACKS[i].slice(0, 120);
    assert.match(kind, /^(timeout|memory_exceeded)$/, attack);
    assert.ok(ms < TIMEOUT_MS + 1500, `${attack} took ${ms} ms`);
    assert.equal(next, 3, attack);
  }
  if (Deno.build.os === "linux") assert.ok(peak > 0 && peak < 600, `the peak was ${peak} MiB`);
});
