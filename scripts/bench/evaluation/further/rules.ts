/** Ordering, scoring and matching by rules. */

import { list, pick, type Random, workload } from "../workload.ts";

export const dependencies = workload({
  sizes: [4000, 40_000],
  growth: 12,
  input: (size, random) => ({
    tasks: list(size, (i) => ({
      name: `task-${i}`,
      needs: [...new Set(list(i ? random(5) : 0, () => `task-${random(i)}`))],
    })).reverse(),
  }),
  lisp: `(ns bench)
(defn run [{:keys [tasks]}]
  (let [dependents (reduce (fn [m [need task]] (update m need conj task))
                           {}
                           (for [t tasks need (:needs t)] [need (:name t)]))]
    (loop [ready (map :name (filter (comp empty? :needs) tasks))
           waiting (into {} (map (juxt :name (comp count :needs))) tasks)
           stages []]
      (if (empty? ready)
        (return stages)
        (let [freed (frequencies (mapcat dependents ready))
              waiting (merge-with - waiting freed)]
          (recur (filter #(zero? (waiting %)) (keys freed))
                 waiting
                 (conj stages (sort ready))))))))`,
  python: `
def run(input):
    dependents = {}
    for t in input["tasks"]:
        for need in t["needs"]:
            dependents.setdefault(need, []).append(t["name"])
    waiting = {t["name"]: len(t["needs"]) for t in input["tasks"]}
    ready = [name for name, n in waiting.items() if n == 0]
    stages = []
    while ready:
        stages.append(sorted(ready))
        freed = []
        for name in ready:
            for other in dependents.get(name, []):
                waiting[other] -= 1
                if waiting[other] == 0:
                    freed.append(other)
        ready = freed
    return stages`,
  javascript: ({ tasks }) => {
    const dependents: Record<string, string[]> = {};
    const waiting: Record<string, number> = {};
    for (const { name, needs } of tasks) {
      waiting[name] = needs.length;
      for (const need of needs) (dependents[need] ??= []).push(name);
    }
    const stages = [];
    let ready = tasks.filter((t) => !t.needs.length).map((t) => t.name);
    while (ready.length) {
      stages.push(ready.sort());
      ready = ready.flatMap((name) => dependents[name] ?? []).filter((name) => !--waiting[name]);
    }
    return stages;
  },
});

export const embeddings = workload({
  sizes: [200, 2000],
  input(size, random) {
    const vector = () => list(48, () => (random(2000) - 999.5) / 1000);
    return { chunks: list(size, (id) => ({ id, vector: vector() })), questions: list(16, vector) };
  },
  lisp: `(ns bench)
(defn dot [a b] (reduce + (map * a b)))
(defn normalize [v]
  (let [length (Math/sqrt (dot v v))]
    (mapv #(/ % length) v)))
(defn run [{:keys [chunks questions]}]
  (let [units (map #(update % :vector normalize) chunks)]
    (return (for [question (map normalize questions)]
              (->> units
                   (map (fn [chunk] {:id (:id chunk) :score (dot question (:vector chunk))}))
                   (sort-by :score >)
                   (take 5)
                   (mapv :id))))))`,
  python: `
import math
def dot(a, b):
    return sum(x * y for x, y in zip(a, b))
def normalize(v):
    length = math.sqrt(dot(v, v))
    return [x / length for x in v]
def run(input):
    units = [(c["id"], normalize(c["vector"])) for c in input["chunks"]]
    nearest = []
    for question in [normalize(q) for q in input["questions"]]:
        scored = [(chunk, dot(question, vector)) for chunk, vector in units]
        nearest.append([chunk for chunk, _ in sorted(scored, key=lambda s: -s[1])[:5]])
    return nearest`,
  javascript: ({ chunks, questions }) => {
    const dot = (a: number[], b: number[]) => a.reduce((sum, x, i) => sum + x * b[i], 0);
    const normalize = (v: number[]) => {
      const length = Math.sqrt(dot(v, v));
      return v.map((x) => x / length);
    };
    const units = chunks.map(({ id, vector }) => ({ id, vector: normalize(vector) }));
    return questions.map(normalize).map((question) =>
      units.map(({ id, vector }) => ({ id, score: dot(question, vector) }))
        .sort((a, b) => b.score - a.score).slice(0, 5).map((s) => s.id)
    );
  },
});

type Rule =
  | { op: "all" | "any"; rules: Rule[] }
  | { op: "not"; rule: Rule }
  | { op: "above"; field: string; value: number }
  | { op: "in"; field: string; values: number[] };

function rule(depth: number, random: Random): Rule {
  const field = pick(["age", "visits", "spend", "tier"], random);
  if (!depth) {
    return random(2)
      ? { op: "above", field, value: random(20) }
      : { op: "in", field, values: list(6, () => random(20)) };
  }
  if (!random(5)) return { op: "not", rule: rule(depth - 1, random) };
  return { op: random(2) ? "all" : "any", rules: list(3, () => rule(depth - 1, random)) };
}

export const segments = workload({
  sizes: [300, 3000],
  input: (size, random) => ({
    audiences: list(12, (i) => ({ name: `audience-${i}`, rule: rule(3, random) })),
    profiles: list(size, (): Record<string, number> => ({
      age: random(20),
      visits: random(20),
      spend: random(20),
      tier: random(20),
    })),
  }),
  lisp: `(ns bench)
(defn matches? [profile {:keys [op field] :as rule}]
  (case op
    "all" (every? #(matches? profile %) (:rules rule))
    "any" (some #(matches? profile %) (:rules rule))
    "not" (not (matches? profile (:rule rule)))
    "above" (> (get profile (keyword field)) (:value rule))
    "in" (some #{(get profile (keyword field))} (:values rule))))
(defn run [{:keys [audiences profiles]}]
  (return (into {} (for [{:keys [name rule]} audiences]
                     [name (count (filter #(matches? % rule) profiles))]))))`,
  python: `
def matches(profile, rule):
    op = rule["op"]
    if op == "all":
        for r in rule["rules"]:
            if not matches(profile, r):
                return False
        return True
    if op == "any":
        for r in rule["rules"]:
            if matches(profile, r):
                return True
        return False
    if op == "not":
        return not matches(profile, rule["rule"])
    if op == "above":
        return profile[rule["field"]] > rule["value"]
    return profile[rule["field"]] in rule["values"]
def run(input):
    return {a["name"]: len([p for p in input["profiles"] if matches(p, a["rule"])])
            for a in input["audiences"]}`,
  javascript: ({ audiences, profiles }) => {
    const matches = (profile: Record<string, number>, rule: Rule): boolean => {
      switch (rule.op) {
        case "all":
          return rule.rules.every((r) => matches(profile, r));
        case "any":
          return rule.rules.some((r) => matches(profile, r));
        case "not":
          return !matches(profile, rule.rule);
        case "above":
          return profile[rule.field] > rule.value;
        case "in":
          return rule.values.includes(profile[rule.field]);
      }
    };
    return Object.fromEntries(
      audiences.map(({ name, rule }) => [name, profiles.filter((p) => matches(p, rule)).length]),
    );
  },
});
