import { examples } from "./collections_support.ts";

Deno.test("a result too large for the heap is refused", () =>
  examples(
    `
    (range 1e12) => !memory_exceeded
    (range 0.5 1e300) => !memory_exceeded
    (repeat 99999999999 0) => !memory_exceeded
    (take 1e12 (range)) => !memory_exceeded
    (take-while any? (range)) => !memory_exceeded
    (repeatedly 1e12 vector) => !memory_exceeded
    (combinations (range 60) 30) => !memory_exceeded
    (flatten (nth (iterate #(vector % %) 1) 60)) => !memory_exceeded
    (walk/postwalk identity (nth (iterate #(vector % %) 1) 60)) => !memory_exceeded
    (tree-seq any? #(vector % %) 1) => !memory_exceeded
    (apply concat (repeat 9000 (range 9000))) => !memory_exceeded
    (mapcat identity (repeat 9000 (range 9000))) => !memory_exceeded
    (map range (repeat 9000 9000)) => !memory_exceeded
    (update-vals (range 9000) (fn [_] (range 9000))) => !memory_exceeded
    (group-by #(range % 9000) (range 9000)) => !memory_exceeded
    (reduce (fn [all _] (concat all all)) [1] (range 60)) => !memory_exceeded
  `,
    { limits: { heapBytes: 1_000_000 } },
  ));

Deno.test("a search that never ends stops at the deadline", () =>
  examples(
    `
    (some neg? (range)) => !timeout
    (second (distinct (repeat 1))) => !timeout
    (reduce + (range)) => !timeout
    (flatten (nth (iterate #(vector % %) []) 60)) => !timeout
  `,
    { limits: { timeoutMs: 60 } },
  ));

Deno.test("garbage and shared values do not count against the heap", () =>
  examples(
    `
    (sum (map #(count (map inc (range %))) (repeat 100 9000))) => 900000
    (count (map identity (repeat 9000 (range 9000)))) => 9000
    (first (nth (iterate #(map inc %) (range 5000)) 200)) => 200
    (first (filter #(> % 200000) (map inc (iterate inc 0)))) => 200001
  `,
    { limits: { heapBytes: 1_000_000 } },
  ));
