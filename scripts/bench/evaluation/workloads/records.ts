/** Tables of records, as tools return them. */

import { list, pick, word, workload } from "../workload.ts";

const REGIONS = ["north", "south", "east", "west", "central", "overseas"];

export const join = workload({
  sizes: [10_000, 100_000],
  input: (size, random) => ({
    customers: list(size / 10, (id) => ({ id, name: word(random), region: pick(REGIONS, random) })),
    products: list(size / 100, (i) => ({ sku: `sku-${i}`, price: 100 + random(9000) })),
    orders: list(size, () => ({
      customer_id: random(size / 9 | 0),
      sku: `sku-${random(size / 100)}`,
      qty: 1 + random(5),
    })),
  }),
  lisp: `(ns bench)
(defn run [{:keys [customers products orders]}]
  (let [by-id (into {} (map (juxt :id identity) customers))
        prices (into {} (map (fn [p] [(:sku p) (:price p)]) products))
        lines (for [o orders
                    :let [c (get by-id (:customer_id o))]
                    :when c]
                {:region (:region c) :total (* (:qty o) (get prices (:sku o)))})]
    (return (->> (group-by :region lines)
                 (map (fn [[region ls]]
                        [region {:lines (count ls) :revenue (reduce + (map :total ls))}]))
                 (into {})))))`,
  python: `
def run(input):
    by_id = {c["id"]: c for c in input["customers"]}
    prices = {p["sku"]: p["price"] for p in input["products"]}
    regions = {}
    for o in input["orders"]:
        c = by_id.get(o["customer_id"])
        if c is not None:
            regions.setdefault(c["region"], []).append(o["qty"] * prices[o["sku"]])
    return {r: {"lines": len(totals), "revenue": sum(totals)} for r, totals in regions.items()}`,
  javascript: ({ customers, products, orders }) => {
    const byId = new Map(customers.map((c) => [c.id, c]));
    const prices = new Map(products.map((p) => [p.sku, p.price]));
    const regions: Record<string, { lines: number; revenue: number }> = {};
    for (const o of orders) {
      const c = byId.get(o.customer_id);
      if (!c) continue;
      const region = regions[c.region] ??= { lines: 0, revenue: 0 };
      region.lines++;
      region.revenue += o.qty * prices.get(o.sku)!;
    }
    return regions;
  },
});

export const nested = workload({
  sizes: [10_000, 100_000],
  input: (size, random) => ({
    events: list(size, () => ({
      region: pick(REGIONS, random),
      user: `u${random(300)}`,
      amount: random(1000),
    })),
  }),
  lisp: `(ns bench)
(defn run [input]
  (return
    (reduce (fn [acc {:keys [region user amount]}]
              (-> acc
                  (update :events inc)
                  (update-in [:regions region user :count] (fnil inc 0))
                  (update-in [:regions region user :total] (fnil + 0) amount)))
            {:events 0 :regions {}}
            (:events input))))`,
  python: `
def run(input):
    regions = {}
    events = 0
    for e in input["events"]:
        events += 1
        users = regions.setdefault(e["region"], {})
        row = users.get(e["user"])
        if row is None:
            row = {"count": 0, "total": 0}
            users[e["user"]] = row
        row["count"] += 1
        row["total"] += e["amount"]
    return {"events": events, "regions": regions}`,
  javascript: (input) => {
    const regions: Record<string, Record<string, { count: number; total: number }>> = {};
    let events = 0;
    for (const { region, user, amount } of input.events) {
      events++;
      const row = (regions[region] ??= {})[user] ??= { count: 0, total: 0 };
      row.count++;
      row.total += amount;
    }
    return { events, regions };
  },
});

export const reshape = workload({
  sizes: [5000, 50_000],
  input: (size, random) => ({
    users: list(size, (id) => ({
      id,
      name: word(random),
      email: `${word(random)}@example.com`,
      password: word(random),
      logins: random(200),
      ...random(3) ? {} : { plan: "pro" },
    })),
  }),
  lisp: `(ns bench)
(def defaults {:plan "free" :locale "en"})
(defn run [input]
  (return
    (->> (:users input)
         (map #(merge defaults %))
         (map #(assoc % :active (> (:logins %) 20) :score (* 3 (:logins %))))
         (filter :active)
         (mapv #(select-keys % [:id :name :plan :locale :score])))))`,
  python: `
def run(input):
    defaults = {"plan": "free", "locale": "en"}
    rows = [{**defaults, **u, "active": u["logins"] > 20, "score": 3 * u["logins"]}
            for u in input["users"]]
    keys = ["id", "name", "plan", "locale", "score"]
    return [{k: r[k] for k in keys} for r in rows if r["active"]]`,
  javascript: ({ users }) => {
    const defaults = { plan: "free", locale: "en" };
    return users
      .map((u) => Object.assign({}, defaults, u, { active: u.logins > 20, score: 3 * u.logins }))
      .filter((u) => u.active)
      .map(({ id, name, plan, locale, score }) => ({ id, name, plan, locale, score }));
  },
});

export const ranking = workload({
  sizes: [5000, 50_000],
  growth: 12.7,
  input: (size, random) => ({
    staff: list(size, (id) => ({
      id,
      team: pick(REGIONS, random),
      level: random(8),
      name: word(random),
    })),
  }),
  lisp: `(ns bench)
(defn run [input]
  (let [ranked (sort-by (juxt :team (comp - :level) :name :id) (:staff input))]
    (return (mapv :id (take-nth 100 ranked)))))`,
  python: `
def run(input):
    ranked = sorted(input["staff"], key=lambda p: (p["team"], -p["level"], p["name"], p["id"]))
    return [p["id"] for p in ranked[::100]]`,
  javascript: ({ staff }) =>
    staff.sort((a, b) =>
      a.team !== b.team
        ? a.team < b.team ? -1 : 1
        : b.level - a.level || (a.name !== b.name ? a.name < b.name ? -1 : 1 : a.id - b.id)
    ).filter((_, i) => i % 100 === 0).map((p) => p.id),
});

export const dates = workload({
  sizes: [5000, 50_000],
  input: (size, random) => ({
    invoices: list(size, () => {
      const issued = 19_000 + random(1000);
      const day = (days: number) => new Date(days * 86_400_000).toISOString().slice(0, 10);
      return { issued: day(issued), paid: day(issued + random(60)) };
    }),
  }),
  lisp: `(ns bench)
(defn run [input]
  (let [rows (map (fn [{:keys [issued paid]}]
                    (let [from (LocalDate/parse issued)
                          to (LocalDate/parse paid)]
                      {:weekday (.getValue (.getDayOfWeek from))
                       :days (.between ChronoUnit/DAYS from to)
                       :late (.isAfter to (.plusDays from 30))}))
                  (:invoices input))]
    (return {:late (count (filter :late rows))
             :days (update-vals (group-by :weekday rows) #(reduce + (map :days %)))})))`,
  python: `
from datetime import date, timedelta
def run(input):
    term = timedelta(days=30)
    late = 0
    days = {}
    for invoice in input["invoices"]:
        a = invoice["issued"]
        b = invoice["paid"]
        start = date(int(a[:4]), int(a[5:7]), int(a[8:]))
        end = date(int(b[:4]), int(b[5:7]), int(b[8:]))
        if end > start + term:
            late += 1
        weekday = start.isoweekday()
        days[weekday] = days.get(weekday, 0) + (end - start).days
    return {"late": late, "days": {str(k): v for k, v in days.items()}}`,
  javascript: ({ invoices }) => {
    const days: Record<number, number> = {};
    let late = 0;
    for (const { issued, paid } of invoices) {
      const from = new Date(issued);
      const taken = (Date.parse(paid) - from.getTime()) / 86_400_000;
      if (taken > 30) late++;
      const weekday = from.getUTCDay() || 7;
      days[weekday] = (days[weekday] ?? 0) + taken;
    }
    return { late, days };
  },
});
