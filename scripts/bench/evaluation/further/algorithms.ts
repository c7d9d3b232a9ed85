/** Small algorithms over what tools return. */

import { list, pick, word, workload } from "../workload.ts";

export const spelling = workload({
  sizes: [15, 150],
  input(size, random) {
    const known = list(80, () => word(random));
    return {
      known,
      typed: list(size, () => pick(known, random).slice(1) + pick([..."aes"], random)),
    };
  },
  lisp: `(ns bench)
(defn next-row [b previous x]
  (reduce (fn [row [diagonal above y]]
            (conj row (min (inc (peek row)) (inc above) (+ diagonal (if (= x y) 0 1)))))
          [(inc (first previous))]
          (map vector previous (rest previous) b)))
(defn distance [a b]
  (peek (reduce (partial next-row b) (vec (range (inc (count b)))) a)))
(defn run [{:keys [known typed]}]
  (return (for [word typed
                :let [[edits match] (first (sort (map (fn [k] [(distance word k) k]) known)))]]
            {:typed word :match match :edits edits})))`,
  python: `
def distance(a, b):
    previous = list(range(len(b) + 1))
    for x in a:
        row = [previous[0] + 1]
        for j, y in enumerate(b):
            row.append(min(row[j] + 1, previous[j + 1] + 1, previous[j] + (0 if x == y else 1)))
        previous = row
    return previous[-1]
def run(input):
    found = []
    for word in input["typed"]:
        edits, match = sorted([(distance(word, k), k) for k in input["known"]])[0]
        found.append({"typed": word, "match": match, "edits": edits})
    return found`,
  javascript: ({ known, typed }) => {
    const distance = (a: string, b: string) => {
      let previous = Array.from({ length: b.length + 1 }, (_, j) => j);
      for (const x of a) {
        const row = [previous[0] + 1];
        for (let j = 0; j < b.length; j++) {
          row.push(Math.min(row[j] + 1, previous[j + 1] + 1, previous[j] + (x === b[j] ? 0 : 1)));
        }
        previous = row;
      }
      return previous[b.length];
    };
    return typed.map((word) =>
      known.map((match) => ({ typed: word, match, edits: distance(word, match) }))
        .sort((a, b) => a.edits - b.edits || (a.match < b.match ? -1 : 1))[0]
    );
  },
});

export const baskets = workload({
  sizes: [1500, 15_000],
  input(size, random) {
    const goods = list(120, () => word(random));
    return { carts: list(size, () => list(2 + random(7), () => goods[random(1 + random(120))])) };
  },
  lisp: `(ns bench)
(defn pairs [cart]
  (let [goods (set cart)]
    (for [a goods b goods :when (neg? (compare a b))] [a b])))
(defn run [{:keys [carts]}]
  (let [alone (frequencies (mapcat distinct carts))]
    (return (->> (frequencies (mapcat pairs carts))
                 (filter #(>= (val %) 3))
                 (map (fn [[[a b] n]] {:a a :b b :carts n :percent (quot (* 100 n) (alone a))}))
                 (sort-by (juxt (comp - :carts) :a :b))
                 (take 25)))))`,
  python: `
def run(input):
    alone = {}
    together = {}
    for cart in input["carts"]:
        goods = set(cart)
        for a in goods:
            alone[a] = alone.get(a, 0) + 1
            for b in goods:
                if a < b:
                    together[(a, b)] = together.get((a, b), 0) + 1
    rules = [{"a": a, "b": b, "carts": n, "percent": 100 * n // alone[a]}
             for (a, b), n in together.items() if n >= 3]
    return sorted(rules, key=lambda r: (-r["carts"], r["a"], r["b"]))[:25]`,
  javascript: ({ carts }) => {
    const [alone, together] = [new Map<string, number>(), new Map<string, number>()];
    for (const cart of carts) {
      const goods = new Set(cart);
      for (const a of goods) {
        alone.set(a, (alone.get(a) ?? 0) + 1);
        for (const b of goods) {
          if (a >= b) continue;
          const pair = `${a} ${b}`;
          together.set(pair, (together.get(pair) ?? 0) + 1);
        }
      }
    }
    return [...together].filter(([, n]) => n >= 3)
      .sort((x, y) => y[1] - x[1] || (x[0] < y[0] ? -1 : 1)).slice(0, 25).map(([pair, n]) => {
        const [a, b] = pair.split(" ");
        return { a, b, carts: n, percent: Math.floor(100 * n / alone.get(a)!) };
      });
  },
});
