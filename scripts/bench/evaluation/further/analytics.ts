/** Questions that an analyst asks. */

import { list, pick, workload } from "../workload.ts";

export const cohorts = workload({
  sizes: [6000, 60_000],
  input: (size, random) => ({
    purchases: list(size, () => {
      const buyer = random(size / 6);
      const month = Math.min(23, (buyer % 20) + random(1 + random(12)));
      const two = (n: number) => String(n).padStart(2, "0");
      const on = `${2024 + Math.floor(month / 12)}-${two(month % 12 + 1)}-${two(1 + random(28))}`;
      return { buyer: `b${buyer}`, on };
    }),
  }),
  lisp: `(ns bench)
(defn month-number [date]
  (+ (* 12 (parse-long (subs date 0 4))) (dec (parse-long (subs date 5 7)))))
(defn run [{:keys [purchases]}]
  (let [active (reduce (fn [m {:keys [buyer on]}]
                         (update m buyer (fnil conj #{}) (month-number on)))
                       {}
                       purchases)]
    (return
      (for [[start members] (sort-by key (group-by #(apply min %) (vals active)))]
        {:cohort (format "%d-%02d" (quot start 12) (inc (mod start 12)))
         :buyers (count members)
         :retained (for [age (range 1 7)]
                     (quot (* 100 (count (filter #(contains? % (+ start age)) members)))
                           (count members)))}))))`,
  python: `
def month_number(date):
    return 12 * int(date[:4]) + int(date[5:7]) - 1
def run(input):
    active = {}
    for p in input["purchases"]:
        active.setdefault(p["buyer"], set()).add(month_number(p["on"]))
    cohorts = {}
    for months in active.values():
        cohorts.setdefault(min(months), []).append(months)
    rows = []
    for start in sorted(cohorts):
        members = cohorts[start]
        retained = [100 * len([m for m in members if start + age in m]) // len(members)
                    for age in range(1, 7)]
        rows.append({"cohort": f"{start // 12}-{start % 12 + 1:02d}",
                     "buyers": len(members), "retained": retained})
    return rows`,
  javascript: ({ purchases }) => {
    const monthNumber = (date: string) =>
      12 * Number(date.slice(0, 4)) + Number(date.slice(5, 7)) - 1;
    const active: Record<string, Set<number>> = {};
    for (const { buyer, on } of purchases) (active[buyer] ??= new Set()).add(monthNumber(on));
    const cohorts = Map.groupBy(Object.values(active), (months) => Math.min(...months));
    return [...cohorts].sort(([a], [b]) => a - b).map(([start, members]) => ({
      cohort: `${Math.floor(start / 12)}-${String(start % 12 + 1).padStart(2, "0")}`,
      buyers: members.length,
      retained: [1, 2, 3, 4, 5, 6].map((age) =>
        Math.floor(100 * members.filter((m) => m.has(start + age)).length / members.length)
      ),
    }));
  },
});

export const runoff = workload({
  sizes: [2000, 20_000],
  input(size, random) {
    const options = list(12, (i) => `proposal-${String.fromCharCode(97 + i)}`);
    const choice = () => options[Math.min(random(12), random(12))];
    return { options, ballots: list(size, () => [...new Set(list(2 + random(6), choice))]) };
  },
  lisp: `(ns bench)
(defn run [{:keys [options ballots]}]
  (loop [standing (set options) rounds []]
    (let [votes (frequencies (keep #(some standing %) ballots))
          ranked (sort-by (fn [option] [(get votes option 0) option]) standing)
          leader (last ranked)
          total (reduce + (vals votes))
          rounds (conj rounds {:votes votes :exhausted (- (count ballots) total)})]
      (if (> (* 2 (votes leader)) total)
        (return {:winner leader :rounds rounds})
        (recur (disj standing (first ranked)) rounds)))))`,
  python: `
def run(input):
    standing = set(input["options"])
    rounds = []
    while True:
        votes = {}
        for ballot in input["ballots"]:
            for option in ballot:
                if option in standing:
                    votes[option] = votes.get(option, 0) + 1
                    break
        ranked = sorted([(votes.get(option, 0), option) for option in standing])
        most, leader = ranked[-1]
        total = sum(votes.values())
        rounds.append({"votes": votes, "exhausted": len(input["ballots"]) - total})
        if 2 * most > total:
            return {"winner": leader, "rounds": rounds}
        standing.remove(ranked[0][1])`,
  javascript: ({ options, ballots }) => {
    const standing = new Set(options);
    const rounds = [];
    while (true) {
      const votes: Record<string, number> = {};
      for (const ballot of ballots) {
        const choice = ballot.find((option) => standing.has(option));
        if (choice) votes[choice] = (votes[choice] ?? 0) + 1;
      }
      const ranked = [...standing]
        .sort((a, b) => (votes[a] ?? 0) - (votes[b] ?? 0) || (a < b ? -1 : 1));
      const leader = ranked[ranked.length - 1];
      const total = Object.values(votes).reduce((a, b) => a + b, 0);
      rounds.push({ votes, exhausted: ballots.length - total });
      if (2 * votes[leader] > total) return { winner: leader, rounds };
      standing.delete(ranked[0]);
    }
  },
});

export const ratings = workload({
  sizes: [10_000, 100_000],
  input(size, random) {
    const models = list(80, (i) => `model-${i}`);
    return {
      battles: list(size, () => {
        const a = random(80);
        const b = (a + 1 + random(79)) % 80;
        const better = random(a + b + 20) < a + 10 ? "a" : "b";
        return { a: models[a], b: models[b], winner: pick([better, better, "tie"], random) };
      }),
    };
  },
  lisp: `(ns bench)
(def points {"a" 1.0 "tie" 0.5 "b" 0.0})
(defn play [elo {:keys [a b winner]}]
  (let [ra (get elo a 1000.0)
        rb (get elo b 1000.0)
        expected (/ 1.0 (+ 1.0 (Math/pow 10 (/ (- rb ra) 400.0))))
        delta (* 16 (- (points winner) expected))]
    (assoc elo a (+ ra delta) b (- rb delta))))
(defn run [{:keys [battles]}]
  (->> (reduce play {} battles)
       (sort-by val >)
       (map-indexed (fn [i [model elo]] {:rank (inc i) :model model :elo (Math/round elo)}))
       return))`,
  python: `
POINTS = {"a": 1.0, "tie": 0.5, "b": 0.0}
def run(input):
    elo = {}
    for battle in input["battles"]:
        a, b = battle["a"], battle["b"]
        ra, rb = elo.get(a, 1000.0), elo.get(b, 1000.0)
        expected = 1 / (1 + 10 ** ((rb - ra) / 400))
        delta = 16 * (POINTS[battle["winner"]] - expected)
        elo[a] = ra + delta
        elo[b] = rb - delta
    ranked = sorted(elo.items(), key=lambda entry: -entry[1])
    return [{"rank": i + 1, "model": entry[0], "elo": round(entry[1])}
            for i, entry in enumerate(ranked)]`,
  javascript: ({ battles }) => {
    const points: Record<string, number> = { a: 1, tie: 0.5, b: 0 };
    const elo: Record<string, number> = {};
    for (const { a, b, winner } of battles) {
      const ra = elo[a] ?? 1000;
      const rb = elo[b] ?? 1000;
      const expected = 1 / (1 + 10 ** ((rb - ra) / 400));
      const delta = 16 * (points[winner] - expected);
      elo[a] = ra + delta;
      elo[b] = rb - delta;
    }
    return Object.entries(elo).sort((x, y) => y[1] - x[1])
      .map(([model, rating], i) => ({ rank: i + 1, model, elo: Math.round(rating) }));
  },
});
