/** Arithmetic. */

import { list, workload } from "../workload.ts";

export const loops = workload({
  sizes: [3000, 30_000],
  growth: 13.3,
  input: (n) => ({ n }),
  lisp: `(ns bench)
(defn collatz [start]
  (loop [n start steps 0]
    (cond (= n 1) steps
          (even? n) (recur (quot n 2) (inc steps))
          :else (recur (inc (* 3 n)) (inc steps)))))
(defn run [{:keys [n]}]
  (return (loop [i 1 longest 0 total 0]
            (if (> i n)
              {:longest longest :total total}
              (let [steps (collatz i)]
                (recur (inc i) (max longest steps) (+ total steps)))))))`,
  python: `
def collatz(n):
    steps = 0
    while n != 1:
        n = n // 2 if n % 2 == 0 else 3 * n + 1
        steps += 1
    return steps
def run(input):
    steps = [collatz(i) for i in range(1, input["n"] + 1)]
    return {"longest": max(steps), "total": sum(steps)}`,
  javascript: (input) => {
    let [longest, total] = [0, 0];
    for (let i = 1; i <= input.n; i++) {
      let steps = 0;
      for (let n = i; n !== 1; steps++) n = n % 2 === 0 ? n / 2 : 3 * n + 1;
      longest = Math.max(longest, steps);
      total += steps;
    }
    return { longest, total };
  },
});

export const floats = workload({
  sizes: [20_000, 200_000],
  growth: 12.3,
  input: (size, random) => ({ samples: list(size, () => (random(200_000) + 0.5) / 1000) }),
  lisp: `(ns bench)
(defn thousandths [x] (long (Math/floor (* x 1000))))
(defn run [{:keys [samples]}]
  (let [n (count samples)
        mean (/ (reduce + samples) n)
        variance (/ (reduce + (map #(Math/pow (- % mean) 2) samples)) n)
        moving (map #(/ (apply + %) 5.0) (partition 5 1 samples))]
    (return {:mean (thousandths mean)
             :deviation (thousandths (Math/sqrt variance))
             :p95 (nth (sort samples) (int (* 0.95 n)))
             :peak (thousandths (apply max moving))})))`,
  python: `
import math
def run(input):
    samples = input["samples"]
    n = len(samples)
    mean = sum(samples) / n
    variance = sum([(x - mean) ** 2 for x in samples]) / n
    peak = max([sum(samples[i:i + 5]) / 5.0 for i in range(n - 4)])
    return {"mean": math.floor(mean * 1000), "deviation": math.floor(math.sqrt(variance) * 1000),
            "p95": sorted(samples)[int(0.95 * n)], "peak": math.floor(peak * 1000)}`,
  javascript: ({ samples }) => {
    const n = samples.length;
    let [sum, squares, peak] = [0, 0, 0];
    for (const x of samples) sum += x;
    const mean = sum / n;
    for (const x of samples) squares += (x - mean) ** 2;
    for (let i = 0; i + 5 <= n; i++) {
      let window = 0;
      for (let j = i; j < i + 5; j++) window += samples[j];
      peak = Math.max(peak, window / 5);
    }
    return {
      mean: Math.floor(mean * 1000),
      deviation: Math.floor(Math.sqrt(squares / n) * 1000),
      p95: Float64Array.from(samples).sort()[Math.floor(0.95 * n)],
      peak: Math.floor(peak * 1000),
    };
  },
});

export const bigints = workload({
  sizes: [20_000, 200_000],
  input: (size, random) => ({ values: list(size, () => random(1_000_000_000)) }),
  lisp: `(ns bench)
(def modulus 170141183460469231731687303715884105727N)
(defn run [{:keys [values]}]
  (return {:hash (str (reduce (fn [h x] (mod (+ (* h 1099511628211) x) modulus)) 1 values))
           :cubes (str (reduce + (map #(* % % %) values)))}))`,
  python: `
def run(input):
    modulus = 2 ** 127 - 1
    h = 1
    for x in input["values"]:
        h = (h * 1099511628211 + x) % modulus
    return {"hash": str(h), "cubes": str(sum([x * x * x for x in input["values"]]))}`,
  javascript: ({ values }) => {
    const modulus = 2n ** 127n - 1n;
    let [hash, cubes] = [1n, 0n];
    for (const value of values) {
      const x = BigInt(value);
      hash = (hash * 1099511628211n + x) % modulus;
      cubes += x * x * x;
    }
    return { hash: String(hash), cubes: String(cubes) };
  },
});
