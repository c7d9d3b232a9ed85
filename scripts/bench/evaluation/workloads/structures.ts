/** Sets, trees and graphs. */

import { list, type Random, word, workload } from "../workload.ts";

export const sets = workload({
  sizes: [10_000, 100_000],
  input: (size, random) => ({
    before: list(size, () => `user-${random(size)}`),
    after: list(size, () => `user-${random(size)}`),
  }),
  lisp: `(ns bench (:require [clojure.set :as set]))
(defn run [{:keys [before after]}]
  (let [old (set before)
        now (set after)]
    (return {:kept (count (set/intersection old now))
             :lost (count (set/difference old now))
             :all (count (set/union old now))
             :returning (count (filter #(contains? old %) after))})))`,
  python: `
def run(input):
    old = set(input["before"])
    now = set(input["after"])
    return {"kept": len(old & now), "lost": len(old - now), "all": len(old | now),
            "returning": len([u for u in input["after"] if u in old])}`,
  javascript: ({ before, after }) => {
    const [old, now] = [new Set(before), new Set(after)];
    return {
      kept: old.intersection(now).size,
      lost: old.difference(now).size,
      all: old.union(now).size,
      returning: after.filter((user) => old.has(user)).length,
    };
  },
});

type Folder = { name: string; meta: { size: number; owner: string }; children: Folder[] };

function folder(count: number, random: Random): Folder {
  const children: Folder[] = [];
  for (let left = count - 1, taken; left > 0; left -= taken) {
    children.push(folder(taken = 1 + random(left), random));
  }
  return { name: word(random), meta: { size: random(5000), owner: `o${random(20)}` }, children };
}

export const tree = workload({
  sizes: [5000, 50_000],
  input: (size, random) => ({ root: folder(size, random) }),
  lisp: `(ns bench)
(defn depth [node]
  (inc (reduce max 0 (map depth (:children node)))))
(defn with-totals [node]
  (let [children (mapv with-totals (:children node))]
    {:name (:name node)
     :total (+ (get-in node [:meta :size]) (reduce + (map :total children)))
     :children (filterv #(> (:total %) 50000) children)}))
(defn run [{:keys [root]}]
  (return {:depth (depth root)
           :owners (frequencies (map #(get-in % [:meta :owner]) (tree-seq map? :children root)))
           :large (with-totals root)}))`,
  python: `
def depth(node):
    return 1 + max([0] + [depth(child) for child in node["children"]])
def with_totals(node):
    children = [with_totals(child) for child in node["children"]]
    return {"name": node["name"], "total": node["meta"]["size"] + sum([c["total"] for c in children]),
            "children": [c for c in children if c["total"] > 50000]}
def run(input):
    owners = {}
    stack = [input["root"]]
    while stack:
        node = stack.pop()
        owner = node["meta"]["owner"]
        owners[owner] = owners.get(owner, 0) + 1
        stack.extend(node["children"])
    return {"depth": depth(input["root"]), "owners": owners, "large": with_totals(input["root"])}`,
  javascript: ({ root }) => {
    const owners: Record<string, number> = {};
    const count = ({ meta, children }: Folder) => {
      owners[meta.owner] = (owners[meta.owner] ?? 0) + 1;
      children.forEach(count);
    };
    const depth = (node: Folder): number => 1 + Math.max(0, ...node.children.map(depth));
    const withTotals = (node: Folder): { name: string; total: number; children: unknown[] } => {
      const children = node.children.map(withTotals);
      const total = children.reduce((sum, child) => sum + child.total, node.meta.size);
      return { name: node.name, total, children: children.filter((c) => c.total > 50_000) };
    };
    count(root);
    return { depth: depth(root), owners, large: withTotals(root) };
  },
});

export const graph = workload({
  sizes: [5000, 50_000],
  input: (size, random) => ({ edges: list(size * 3, (i) => [i % size, random(size)]) }),
  lisp: `(ns bench)
(defn run [{:keys [edges]}]
  (let [graph (reduce (fn [g [from to]] (update g from (fnil conj []) to)) {} edges)]
    (loop [queue [0] distances {0 0}]
      (if (empty? queue)
        (return {:reached (count distances) :farthest (apply max (vals distances))})
        (let [node (first queue)
              fresh (distinct (remove #(contains? distances %) (get graph node)))
              distance (inc (distances node))]
          (recur (into (subvec queue 1) fresh)
                 (reduce #(assoc %1 %2 distance) distances fresh)))))))`,
  python: `
def run(input):
    graph = {}
    for source, target in input["edges"]:
        graph.setdefault(source, []).append(target)
    distances = {0: 0}
    queue = [0]
    i = 0
    while i < len(queue):
        node = queue[i]
        i += 1
        for other in graph[node]:
            if other not in distances:
                distances[other] = distances[node] + 1
                queue.append(other)
    return {"reached": len(distances), "farthest": max(distances.values())}`,
  javascript: ({ edges }) => {
    const graph = new Map<number, number[]>();
    for (const [from, to] of edges) {
      const known = graph.get(from);
      if (known) known.push(to);
      else graph.set(from, [to]);
    }
    const distances = new Map([[0, 0]]);
    let farthest = 0;
    for (const [node, distance] of distances) {
      farthest = distance;
      for (const other of graph.get(node)!) {
        if (!distances.has(other)) distances.set(other, distance + 1);
      }
    }
    return { reached: distances.size, farthest };
  },
});
