/** The applications of `fixtures/workloads`, at two sizes. */

import { fixture, list, pick, word, workload } from "../workload.ts";

export const orders = workload({
  sizes: [10_000, 100_000],
  growth: 12.5,
  input: (size, random) => ({
    orders: list(size, (i) => ({
      id: i + 1,
      customer: `c${random(500)}`,
      status: pick(["paid", "paid", "paid", "open", "void"], random),
      cents: 100 + random(50_000),
    })),
  }),
  lisp: fixture("orders-100k"),
  python: `
def run(input):
    paid = [o for o in input["orders"] if o["status"] == "paid" and o["cents"] >= 1000]
    by = {}
    for o in paid:
        by.setdefault(o["customer"], []).append(o["cents"])
    rows = [{"customer": c, "orders": len(cents), "cents": sum(cents)} for c, cents in by.items()]
    rows.sort(key=lambda r: (-r["cents"], r["customer"]))
    largest = [o["cents"] for o in sorted(paid, key=lambda o: o["cents"])[-5:]]
    return {"paid": len(paid), "customers": len(rows), "top": rows[:5], "largest": largest}`,
  javascript: ({ orders }) => {
    const paid = orders.filter((o) => o.status === "paid" && o.cents >= 1000);
    const by = new Map<string, { customer: string; orders: number; cents: number }>();
    for (const { customer, cents } of paid) {
      let row = by.get(customer);
      if (!row) by.set(customer, row = { customer, orders: 0, cents: 0 });
      row.orders++;
      row.cents += cents;
    }
    const rows = [...by.values()]
      .sort((a, b) => b.cents - a.cents || (a.customer < b.customer ? -1 : 1));
    const largest = paid.sort((a, b) => a.cents - b.cents).slice(-5).map((o) => o.cents);
    return { paid: paid.length, customers: rows.length, top: rows.slice(0, 5), largest };
  },
});

export const words = workload({
  sizes: [15_400, 154_000],
  input(size, random) {
    const vocabulary = list(5000, () => word(random));
    return { text: list(size, () => vocabulary[random(1 + random(5000))]).join(" ") };
  },
  lisp: fixture("words-1mb"),
  python: `
def run(input):
    words = input["text"].split(" ")
    counts = {}
    for w in words:
        counts[w] = counts.get(w, 0) + 1
    top = sorted(counts.items(), key=lambda e: (-e[1], e[0]))[:5]
    return {"words": len(words), "distinct": len(counts), "top": [list(e) for e in top]}`,
  javascript: ({ text }) => {
    const words = text.split(" ");
    const counts = new Map<string, number>();
    for (const w of words) counts.set(w, (counts.get(w) ?? 0) + 1);
    const top = [...counts].sort((a, b) => b[1] - a[1] || (a[0] < b[0] ? -1 : 1)).slice(0, 5);
    return { words: words.length, distinct: counts.size, top };
  },
});

export const assoc = workload({
  sizes: [10_000, 100_000],
  input: (n) => ({ n }),
  lisp: fixture("assoc-100k"),
  python: `
def run(input):
    m = {f"k{i}": i * 3 for i in range(input["n"])}
    return {"size": len(m), "probe": m.get("k77777"), "sum": sum(m.values())}`,
  javascript: ({ n }) => {
    const m = new Map<string, number>();
    for (let i = 0; i < n; i++) m.set("k" + i, i * 3);
    let sum = 0;
    for (const value of m.values()) sum += value;
    return { size: m.size, probe: m.get("k77777") ?? null, sum };
  },
});

export const fib = workload({
  sizes: [25, 30],
  growth: 11.1,
  input: (n) => ({ n }),
  lisp: fixture("fib-25"),
  python: `
def fib(n):
    return n if n < 2 else fib(n - 1) + fib(n - 2)
def run(input):
    return {"fib": fib(input["n"])}`,
  javascript: ({ n }) => {
    const fib = (n: number): number => n < 2 ? n : fib(n - 1) + fib(n - 2);
    return { fib: fib(n) };
  },
});
