/** Reading and writing text. */

import { list, pick, word, workload } from "../workload.ts";

export const logs = workload({
  sizes: [5000, 50_000],
  input: (size, random) => ({
    log: list(
      size,
      () =>
        `2026-03-${10 + random(18)}T12:${10 + random(50)}:00Z ` +
        `[${pick(["INFO", "INFO", "WARN", "ERROR"], random)}] user=${word(random)} ` +
        `"GET /api/${pick(["orders", "users", "search"], random)}/${random(9999)}" ` +
        `status=${pick([200, 200, 404, 500], random)} took ${random(900)}ms`,
    ).join("\n"),
  }),
  lisp: String.raw`(ns bench (:require [clojure.string :as str]))
(defn parse-line [line]
  (when-let [[_ level path status ms]
             (re-find #"\[(.*?)\] .*?\"GET /api/(.*?)/.*?status=(\d+).*?(\d+)ms" line)]
    {:level level :path path :status (parse-long status) :ms (parse-long ms)}))
(defn run [input]
  (let [entries (keep parse-line (str/split-lines (:log input)))]
    (return {:levels (frequencies (map :level entries))
             :failing (frequencies (map :path (filter #(>= (:status %) 500) entries)))
             :ms (reduce + (map :ms entries))})))`,
  python: String.raw`
import re
def run(input):
    pattern = re.compile(r'\[(.*?)\] .*?"GET /api/(.*?)/.*?status=(\d+).*?(\d+)ms')
    levels = {}
    failing = {}
    total = 0
    for line in input["log"].splitlines():
        match = pattern.search(line)
        if match:
            level, path, status, ms = match.groups()
            levels[level] = levels.get(level, 0) + 1
            if int(status) >= 500:
                failing[path] = failing.get(path, 0) + 1
            total += int(ms)
    return {"levels": levels, "failing": failing, "ms": total}`,
  javascript: ({ log }) => {
    const pattern = /\[(.*?)\] .*?"GET \/api\/(.*?)\/.*?status=(\d+).*?(\d+)ms/;
    const levels: Record<string, number> = {};
    const failing: Record<string, number> = {};
    let ms = 0;
    for (const line of log.split("\n")) {
      const match = pattern.exec(line);
      if (!match) continue;
      levels[match[1]] = (levels[match[1]] ?? 0) + 1;
      if (+match[3] >= 500) failing[match[2]] = (failing[match[2]] ?? 0) + 1;
      ms += +match[4];
    }
    return { levels, failing, ms };
  },
});

export const report = workload({
  sizes: [5000, 50_000],
  input: (size, random) => ({
    items: list(size, (id) => ({
      id,
      name: `${word(random)} ${word(random)}`,
      cents: random(100_000),
      tags: list(random(4), () => word(random)),
    })),
  }),
  lisp: String.raw`(ns bench (:require [clojure.string :as str]))
(defn row [{:keys [id name cents tags]}]
  (str "| " id " | " (str/upper-case name) " | "
       (format "%d.%02d" (quot cents 100) (mod cents 100)) " | "
       (if (empty? tags) "-" (str/join ", " tags)) " |"))
(defn run [input]
  (return (str "| Id | Name | Price | Tags |\n" (str/join "\n" (map row (:items input))))))`,
  python: String.raw`
def row(item):
    cents = item["cents"]
    tags = ", ".join(item["tags"]) or "-"
    return f"| {item['id']} | {item['name'].upper()} | {cents // 100}.{cents % 100:02d} | {tags} |"
def run(input):
    return "| Id | Name | Price | Tags |\n" + "\n".join([row(item) for item in input["items"]])`,
  javascript: ({ items }) =>
    "| Id | Name | Price | Tags |\n" + items.map(({ id, name, cents, tags }) => {
      const price = `${Math.floor(cents / 100)}.${String(cents % 100).padStart(2, "0")}`;
      return `| ${id} | ${name.toUpperCase()} | ${price} | ${tags.join(", ") || "-"} |`;
    }).join("\n"),
});

export const csv = workload({
  sizes: [10_000, 100_000],
  input: (size, random) => ({
    csv: "id,city,product,units\n" + list(
      size,
      (id) => `${id}, ${pick(["Oslo", "Lima", "Pune"], random)} ,${word(random)},${random(50)}`,
    ).join("\n"),
  }),
  lisp: String.raw`(ns bench (:require [clojure.string :as str]))
(defn run [input]
  (let [[header & lines] (str/split-lines (:csv input))
        columns (map keyword (str/split header #","))
        rows (map #(zipmap columns (map str/trim (str/split % #","))) lines)]
    (return (reduce (fn [acc row] (update acc (:city row) (fnil + 0) (parse-long (:units row))))
                    {}
                    (remove #(str/starts-with? (:product %) "a") rows)))))`,
  python: String.raw`
def run(input):
    lines = input["csv"].splitlines()
    columns = lines[0].split(",")
    units = {}
    for line in lines[1:]:
        row = dict(zip(columns, [cell.strip() for cell in line.split(",")]))
        if not row["product"].startswith("a"):
            units[row["city"]] = units.get(row["city"], 0) + int(row["units"])
    return units`,
  javascript: ({ csv }) => {
    const [header, ...lines] = csv.split("\n");
    const columns = header.split(",");
    const units: Record<string, number> = {};
    for (const line of lines) {
      const cells = line.split(",");
      const row: Record<string, string> = {};
      for (let i = 0; i < columns.length; i++) row[columns[i]] = cells[i].trim();
      if (!row.product.startsWith("a")) units[row.city] = (units[row.city] ?? 0) + +row.units;
    }
    return units;
  },
});
