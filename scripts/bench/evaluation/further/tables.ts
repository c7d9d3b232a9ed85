/** Summing up, matching and checking rows. */

import { list, pick, word, workload } from "../workload.ts";

export const pivot = workload({
  sizes: [8000, 80_000],
  input: (size, random) => ({
    expenses: list(size, () => ({
      account: `acct-${random(200)}`,
      date: `2026-${String(1 + random(12)).padStart(2, "0")}-${10 + random(18)}`,
      cents: random(90_000),
    })),
  }),
  lisp: `(ns bench)
(defn month [expense] (subs (:date expense) 0 7))
(defn total [expenses] (reduce + (map :cents expenses)))
(defn run [{:keys [expenses]}]
  (let [months (sort (distinct (map month expenses)))
        rows (for [[account own] (sort-by key (group-by :account expenses))
                   :let [by-month (group-by month own)
                         cells (mapv #(total (get by-month % [])) months)]]
               {:account account :cells cells :total (apply + cells)})]
    (return {:months months :rows rows :totals (apply mapv + (map :cells rows))})))`,
  python: `
def run(input):
    months = sorted({e["date"][:7] for e in input["expenses"]})
    accounts = {}
    for e in input["expenses"]:
        accounts.setdefault(e["account"], []).append(e)
    rows = []
    for account in sorted(accounts):
        by_month = {}
        for e in accounts[account]:
            by_month.setdefault(e["date"][:7], []).append(e["cents"])
        cells = [sum(by_month.get(m, [])) for m in months]
        rows.append({"account": account, "cells": cells, "total": sum(cells)})
    totals = [sum(r["cells"][i] for r in rows) for i in range(len(months))]
    return {"months": months, "rows": rows, "totals": totals}`,
  javascript: ({ expenses }) => {
    const sum = (values: number[]) => values.reduce((a, b) => a + b, 0);
    const months = [...new Set(expenses.map((e) => e.date.slice(0, 7)))].sort();
    const accounts = Object.groupBy(expenses, (e) => e.account);
    const rows = Object.keys(accounts).sort().map((account) => {
      const byMonth = Object.groupBy(accounts[account]!, (e) => e.date.slice(0, 7));
      const cells = months.map((m) => sum((byMonth[m] ?? []).map((e) => e.cents)));
      return { account, cells, total: sum(cells) };
    });
    return { months, rows, totals: months.map((_, i) => sum(rows.map((r) => r.cells[i]))) };
  },
});

export const snapshots = workload({
  sizes: [2500, 25_000],
  input(size, random) {
    const hosts = list(size, (i): Record<string, string | number> => ({
      id: `host-${i}`,
      image: word(random),
      cpus: 1 << random(5),
      state: pick(["up", "down"], random),
      owner: word(random),
    }));
    const edits = [{}, {}, {}, { state: "draining" }, { cpus: 64, zone: "b" }];
    return {
      before: hosts.filter(() => random(20)),
      after: hosts.filter(() => random(20)).map((h) => Object.assign({}, h, pick(edits, random))),
    };
  },
  lisp: `(ns bench)
(defn index [rows] (zipmap (map :id rows) rows))
(defn changes [old now]
  (into {} (for [field (distinct (concat (keys old) (keys now)))
                 :when (not= (get old field) (get now field))]
             [field {:from (get old field) :to (get now field)}])))
(defn run [{:keys [before after]}]
  (let [old (index before)
        now (index after)]
    (return {:added (remove old (map :id after))
             :removed (remove now (map :id before))
             :changed (keep (fn [{:keys [id] :as row}]
                              (when-let [fields (some-> (old id) (changes row) not-empty)]
                                {:id id :fields fields}))
                            after)})))`,
  python: `
def changes(old, now):
    return {f: {"from": old.get(f), "to": now.get(f)}
            for f in set(old) | set(now) if old.get(f) != now.get(f)}
def run(input):
    old = {r["id"]: r for r in input["before"]}
    now = {r["id"]: r for r in input["after"]}
    changed = []
    for id, row in now.items():
        if id in old:
            fields = changes(old[id], row)
            if fields:
                changed.append({"id": id, "fields": fields})
    return {"added": [id for id in now if id not in old],
            "removed": [id for id in old if id not in now], "changed": changed}`,
  javascript: ({ before, after }) => {
    const [old, now] = [before, after].map((rows) => new Map(rows.map((r) => [r.id, r])));
    const changed = [];
    for (const [id, row] of now) {
      const was = old.get(id);
      if (!was) continue;
      const fields = [...new Set([...Object.keys(was), ...Object.keys(row)])]
        .filter((f) => was[f] !== row[f])
        .map((f) => [f, { from: was[f] ?? null, to: row[f] ?? null }]);
      if (fields.length) changed.push({ id, fields: Object.fromEntries(fields) });
    }
    return {
      added: [...now.keys()].filter((id) => !old.has(id)),
      removed: [...old.keys()].filter((id) => !now.has(id)),
      changed,
    };
  },
});

export const allocation = workload({
  sizes: [3000, 30_000],
  input: (size, random) => ({
    lots: list(size, (id) => ({ id, item: `i${random(size / 10)}`, units: 1 + random(40) })),
    requests: list(size, (id) => ({ id, item: `i${random(size / 10)}`, units: 1 + random(40) })),
  }),
  lisp: `(ns bench)
(defn draw [lots wanted]
  (loop [[lot & more :as lots] lots wanted wanted picks []]
    (cond (or (nil? lot) (zero? wanted)) [lots picks wanted]
          (> (:units lot) wanted)
          [(cons (update lot :units - wanted) more) (conj picks [(:id lot) wanted]) 0]
          :else (recur more (- wanted (:units lot)) (conj picks [(:id lot) (:units lot)])))))
(defn run [{:keys [lots requests]}]
  (return
    (:filled (reduce (fn [state {:keys [id item units]}]
                       (let [[left picks missing] (draw (get-in state [:stock item]) units)]
                         (-> state
                             (assoc-in [:stock item] left)
                             (update :filled conj {:id id :picks picks :missing missing}))))
                     {:stock (group-by :item lots) :filled []}
                     requests))))`,
  python: `
def run(input):
    stock = {}
    for lot in input["lots"]:
        stock.setdefault(lot["item"], []).append(lot)
    filled = []
    for request in input["requests"]:
        lots = stock.get(request["item"], [])
        wanted = request["units"]
        picks = []
        while lots and wanted:
            lot = lots[0]
            taken = min(lot["units"], wanted)
            picks.append([lot["id"], taken])
            wanted -= taken
            lot["units"] -= taken
            if lot["units"] == 0:
                lots.pop(0)
        filled.append({"id": request["id"], "picks": picks, "missing": wanted})
    return filled`,
  javascript: ({ lots, requests }) => {
    const stock = Map.groupBy(lots, (lot) => lot.item);
    return requests.map(({ id, item, units }) => {
      const queue = stock.get(item) ?? [];
      const picks = [];
      while (queue.length && units) {
        const taken = Math.min(queue[0].units, units);
        picks.push([queue[0].id, taken]);
        units -= taken;
        queue[0].units -= taken;
        if (!queue[0].units) queue.shift();
      }
      return { id, picks, missing: units };
    });
  },
});
