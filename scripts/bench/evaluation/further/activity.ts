/** Summaries of what users and services did. */

import { list, pick, workload } from "../workload.ts";

export const sessions = workload({
  sizes: [6000, 60_000],
  input: (size, random) => ({
    clicks: list(size, () => ({
      visitor: `v${random(size / 40)}`,
      at: 1_770_000_000 + random(86_400),
      page: pick(["/", "/pricing", "/docs", "/blog", "/signup"], random),
    })),
  }),
  lisp: `(ns bench)
(defn sessionize [clicks]
  (reduce (fn [sessions click]
            (let [current (peek sessions)]
              (if (and current (<= (- (:at click) (:at (peek current))) 1800))
                (conj (pop sessions) (conj current click))
                (conj sessions [click]))))
          []
          (sort-by :at clicks)))
(defn run [{:keys [clicks]}]
  (let [sessions (mapcat sessionize (vals (group-by :visitor clicks)))]
    (return {:sessions (count sessions)
             :bounces (count (filter #(= 1 (count %)) sessions))
             :seconds (reduce + (map #(- (:at (last %)) (:at (first %))) sessions))
             :landings (frequencies (map (comp :page first) sessions))})))`,
  python: `
def run(input):
    visitors = {}
    for click in input["clicks"]:
        visitors.setdefault(click["visitor"], []).append(click)
    sessions = []
    for clicks in visitors.values():
        current = None
        for click in sorted(clicks, key=lambda c: c["at"]):
            if current and click["at"] - current[-1]["at"] <= 1800:
                current.append(click)
            else:
                current = [click]
                sessions.append(current)
    landings = {}
    for s in sessions:
        landings[s[0]["page"]] = landings.get(s[0]["page"], 0) + 1
    return {"sessions": len(sessions), "bounces": len([s for s in sessions if len(s) == 1]),
            "seconds": sum(s[-1]["at"] - s[0]["at"] for s in sessions), "landings": landings}`,
  javascript: ({ clicks }) => {
    const sessions: (typeof clicks)[] = [];
    for (const own of Map.groupBy(clicks, (c) => c.visitor).values()) {
      let current: typeof clicks | undefined;
      for (const click of own.sort((a, b) => a.at - b.at)) {
        if (current && click.at - current.at(-1)!.at <= 1800) current.push(click);
        else sessions.push(current = [click]);
      }
    }
    const landings: Record<string, number> = {};
    for (const [{ page }] of sessions) landings[page] = (landings[page] ?? 0) + 1;
    return {
      sessions: sessions.length,
      bounces: sessions.filter((s) => s.length === 1).length,
      seconds: sessions.reduce((sum, s) => sum + s.at(-1)!.at - s[0].at, 0),
      landings,
    };
  },
});

export const ledger = workload({
  sizes: [12_000, 120_000],
  input: (size, random) => ({
    accounts: list(size / 200, (i) => ({
      number: `no-${i}`,
      opening: random(50_000),
      entries: list(200, () => ({ kind: pick(["debit", "credit"], random), cents: random(9000) })),
    })),
  }),
  lisp: `(ns bench)
(defn signed [{:keys [kind cents]}] (if (= kind "debit") (- cents) cents))
(defn statement [{:keys [number opening entries]}]
  (let [balances (reductions + opening (map signed entries))
        peaks (reductions max balances)]
    {:number number
     :closing (last balances)
     :drawdown (apply max (map - peaks balances))
     :overdrawn (first (keep-indexed #(when (neg? %2) %1) balances))
     :spells (->> balances (partition-by neg?) (filter (comp neg? first)) count)}))
(defn run [input] (return (map statement (:accounts input))))`,
  python: `
def statement(account):
    balances = [account["opening"]]
    peaks = [account["opening"]]
    for e in account["entries"]:
        balances.append(balances[-1] + (-e["cents"] if e["kind"] == "debit" else e["cents"]))
        peaks.append(max(peaks[-1], balances[-1]))
    below = [i for i, b in enumerate(balances) if b < 0]
    return {"number": account["number"], "closing": balances[-1],
            "drawdown": max(p - b for p, b in zip(peaks, balances)),
            "overdrawn": below[0] if below else None,
            "spells": len([i for i in below if i == 0 or balances[i - 1] >= 0])}
def run(input):
    return [statement(a) for a in input["accounts"]]`,
  javascript: ({ accounts }) =>
    accounts.map(({ number, opening, entries }) => {
      const [balances, peaks] = [[opening], [opening]];
      for (const { kind, cents } of entries) {
        const balance = balances.at(-1)! + (kind === "debit" ? -cents : cents);
        balances.push(balance);
        peaks.push(Math.max(peaks.at(-1)!, balance));
      }
      const overdrawn = balances.findIndex((b) => b < 0);
      return {
        number,
        closing: balances.at(-1),
        drawdown: Math.max(...peaks.map((peak, i) => peak - balances[i])),
        overdrawn: overdrawn < 0 ? null : overdrawn,
        spells: balances.filter((b, i) => b < 0 && !(balances[i - 1] < 0)).length,
      };
    }),
});

export const heatmap = workload({
  sizes: [8000, 80_000],
  input: (size, random) => ({
    calls: list(size, () => ({
      started: new Date(1_770_000_000_000 + random(600_000) * 1000).toISOString(),
      ms: random(1 + random(3000)),
    })),
  }),
  lisp: `(ns bench)
(def bounds [10 50 100 250 500 1000 2000])
(defn bucket [ms] (count (take-while #(<= % ms) bounds)))
(defn local-hour [started]
  (mod (+ 2 (quot (.toEpochMilli (java.time.Instant/parse started)) 3600000)) 24))
(defn run [{:keys [calls]}]
  (let [counts (frequencies (map (fn [c] [(local-hour (:started c)) (bucket (:ms c))]) calls))]
    (return (for [hour (range 24)]
              {:hour (format "%02d:00" hour)
               :counts (mapv #(get counts [hour %] 0) (range (inc (count bounds))))}))))`,
  python: `
from datetime import datetime
BOUNDS = [10, 50, 100, 250, 500, 1000, 2000]
def bucket(ms):
    for i, bound in enumerate(BOUNDS):
        if bound > ms:
            return i
    return len(BOUNDS)
def run(input):
    counts = {}
    for call in input["calls"]:
        cell = ((datetime.fromisoformat(call["started"]).hour + 2) % 24, bucket(call["ms"]))
        counts[cell] = counts.get(cell, 0) + 1
    return [{"hour": f"{hour:02d}:00",
             "counts": [counts.get((hour, b), 0) for b in range(len(BOUNDS) + 1)]}
            for hour in range(24)]`,
  javascript: ({ calls }) => {
    const bounds = [10, 50, 100, 250, 500, 1000, 2000, Infinity];
    const rows = Array.from({ length: 24 }, (_, hour) => ({
      hour: `${String(hour).padStart(2, "0")}:00`,
      counts: bounds.map(() => 0),
    }));
    for (const { started, ms } of calls) {
      rows[(new Date(started).getUTCHours() + 2) % 24].counts[bounds.findIndex((b) => b > ms)]++;
    }
    return rows;
  },
});
