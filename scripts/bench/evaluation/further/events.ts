/** Things that happen in time. */

import { list, pick, workload } from "../workload.ts";

export const intervals = workload({
  sizes: [6000, 60_000],
  growth: 12.6,
  input: (size, random) => ({
    meetings: list(size, () => {
      const start = random(size * 50);
      return { start, end: start + 15 * (1 + random(6)) };
    }),
  }),
  lisp: `(ns bench)
(defn merge-overlaps [spans]
  (reduce (fn [merged [start end]]
            (let [[from to] (peek merged)]
              (if (and to (<= start to))
                (conj (pop merged) [from (max to end)])
                (conj merged [start end]))))
          []
          (sort-by first spans)))
(defn run [{:keys [meetings]}]
  (let [busy (merge-overlaps (map (juxt :start :end) meetings))]
    (return {:busy (reduce + (for [[from to] busy] (- to from)))
             :free (for [[[_ from] [to _]] (partition 2 1 busy)
                         :when (>= (- to from) 60)]
                     {:from from :to to})})))`,
  python: `
def run(input):
    spans = [(m["start"], m["end"]) for m in input["meetings"]]
    busy = []
    for start, end in sorted(spans, key=lambda s: s[0]):
        if busy and start <= busy[-1][1]:
            busy[-1][1] = max(busy[-1][1], end)
        else:
            busy.append([start, end])
    free = [{"from": a[1], "to": b[0]} for a, b in zip(busy, busy[1:]) if b[0] - a[1] >= 60]
    return {"busy": sum(end - start for start, end in busy), "free": free}`,
  javascript: ({ meetings }) => {
    const busy: number[][] = [];
    for (const { start, end } of meetings.sort((a, b) => a.start - b.start)) {
      const last = busy.at(-1);
      if (last && start <= last[1]) last[1] = Math.max(last[1], end);
      else busy.push([start, end]);
    }
    return {
      busy: busy.reduce((sum, [from, to]) => sum + to - from, 0),
      free: busy.slice(1).map(([to], i) => ({ from: busy[i][1], to }))
        .filter(({ from, to }) => to - from >= 60),
    };
  },
});

export const tickets = workload({
  sizes: [8000, 80_000],
  input: (size, random) => ({
    history: list(size, (at) => ({
      at,
      ticket: `T-${random(size / 16)}`,
      action: pick(["assign", "assign", "resolve", "resolve", "reopen", "close"], random),
    })),
  }),
  lisp: `(ns bench)
(def transitions {:open {"assign" :working "close" :closed}
                  :working {"assign" :working "resolve" :resolved}
                  :resolved {"reopen" :open "close" :closed}
                  :closed {"reopen" :open}})
(defn step [state {:keys [at ticket action]}]
  (let [{:keys [status since] :or {status :open since at}} (get-in state [:tickets ticket])]
    (if-let [target (get-in transitions [status action])]
      (-> state
          (assoc-in [:tickets ticket] {:status target :since at})
          (update-in [:spent status] (fnil + 0) (- at since)))
      (update-in state [:refused (str action " while " (name status))] (fnil inc 0)))))
(defn run [{:keys [history]}]
  (let [{:keys [tickets spent refused]} (reduce step {} history)]
    (return {:now (frequencies (map :status (vals tickets))) :spent spent :refused refused})))`,
  python: `
TRANSITIONS = {"open": {"assign": "working", "close": "closed"},
               "working": {"assign": "working", "resolve": "resolved"},
               "resolved": {"reopen": "open", "close": "closed"},
               "closed": {"reopen": "open"}}
def run(input):
    tickets, spent, refused, now = {}, {}, {}, {}
    for e in input["history"]:
        status, since = tickets.get(e["ticket"], ("open", e["at"]))
        target = TRANSITIONS[status].get(e["action"])
        if target:
            tickets[e["ticket"]] = (target, e["at"])
            spent[status] = spent.get(status, 0) + e["at"] - since
        else:
            reason = f"{e['action']} while {status}"
            refused[reason] = refused.get(reason, 0) + 1
    for status, _ in tickets.values():
        now[status] = now.get(status, 0) + 1
    return {"now": now, "spent": spent, "refused": refused}`,
  javascript: ({ history }) => {
    const transitions: Record<string, Record<string, string>> = {
      open: { assign: "working", close: "closed" },
      working: { assign: "working", resolve: "resolved" },
      resolved: { reopen: "open", close: "closed" },
      closed: { reopen: "open" },
    };
    const tickets = new Map<string, { status: string; since: number }>();
    const [spent, refused, now]: Record<string, number>[] = [{}, {}, {}];
    for (const { at, ticket, action } of history) {
      const { status, since } = tickets.get(ticket) ?? { status: "open", since: at };
      const target = transitions[status][action];
      if (target) {
        tickets.set(ticket, { status: target, since: at });
        spent[status] = (spent[status] ?? 0) + at - since;
      } else {
        const reason = `${action} while ${status}`;
        refused[reason] = (refused[reason] ?? 0) + 1;
      }
    }
    for (const { status } of tickets.values()) now[status] = (now[status] ?? 0) + 1;
    return { now, spent, refused };
  },
});

export const rates = workload({
  sizes: [6000, 60_000],
  growth: 14,
  input: (size, random) => ({
    quotes: Object.fromEntries(["EUR", "GBP", "SEK"].map((currency) => [
      currency,
      list(size / 10, (i) => ({ from: i * 100 + (i && random(100)), rate: 9000 + random(4000) })),
    ])),
    payments: list(size, () => ({
      currency: pick(["EUR", "GBP", "SEK"], random),
      at: random(size * 10),
      cents: random(100_000),
    })),
  }),
  lisp: `(ns bench)
(defn rate-at [quotes at]
  (loop [low 0 high (dec (count quotes))]
    (if (< low high)
      (let [middle (quot (+ low high 1) 2)]
        (if (<= (:from (nth quotes middle)) at)
          (recur middle high)
          (recur low (dec middle))))
      (:rate (nth quotes low)))))
(defn run [{:keys [quotes payments]}]
  (return (apply merge-with +
                 (for [{:keys [currency at cents]} payments]
                   {currency (quot (* cents (rate-at (get quotes currency) at)) 10000)}))))`,
  python: `
def rate_at(quotes, at):
    low, high = 0, len(quotes) - 1
    while low < high:
        middle = (low + high + 1) // 2
        if quotes[middle]["from"] <= at:
            low = middle
        else:
            high = middle - 1
    return quotes[low]["rate"]
def run(input):
    totals = {}
    for p in input["payments"]:
        rate = rate_at(input["quotes"][p["currency"]], p["at"])
        totals[p["currency"]] = totals.get(p["currency"], 0) + p["cents"] * rate // 10000
    return totals`,
  javascript: ({ quotes, payments }) => {
    const rateAt = (series: { from: number; rate: number }[], at: number) => {
      let [low, high] = [0, series.length - 1];
      while (low < high) {
        const middle = (low + high + 1) >> 1;
        if (series[middle].from <= at) low = middle;
        else high = middle - 1;
      }
      return series[low].rate;
    };
    const totals: Record<string, number> = {};
    for (const { currency, at, cents } of payments) {
      const converted = Math.floor(cents * rateAt(quotes[currency], at) / 10_000);
      totals[currency] = (totals[currency] ?? 0) + converted;
    }
    return totals;
  },
});
