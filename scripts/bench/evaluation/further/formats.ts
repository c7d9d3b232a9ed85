/** Strings with a structure of their own. */

import { list, pick, word, workload } from "../workload.ts";

export const patches = workload({
  sizes: [250, 2500],
  input(size, random) {
    const line = () => {
      const note = random(40) ? "" : ` // TODO ${word(random)}`;
      return `${pick([" ", " ", "+", "+", "-"], random)}  ${word(random)}(${word(random)});${note}`;
    };
    const hunk = (i: number) => {
      const lines = list(6 + random(20), line);
      const start = 1 + 100 * i + random(50);
      const without = (sign: string) => lines.filter((l) => l[0] !== sign).length;
      return [`@@ -${start},${without("+")} +${start},${without("-")} @@`, ...lines];
    };
    const file = () => {
      const path = `${pick(["src", "lib", "test"], random)}/${word(random)}.ts`;
      return [`--- a/${path}`, `+++ b/${path}`, ...list(1 + random(3), hunk).flat()];
    };
    return {
      pulls: list(
        size,
        (number) => ({ number, diff: list(1 + random(4), file).flat().join("\n") }),
      ),
    };
  },
  lisp: `(ns bench (:require [clojure.string :as str]))
(defn step [{:keys [file at] :as state} line]
  (cond
    (str/starts-with? line "--- ") state
    (str/starts-with? line "+++ ") (assoc state :file (subs line 6))
    (str/starts-with? line "@@") (assoc state :at (parse-long (second (re-find #"\\+(\\d+)" line))))
    (str/starts-with? line "-") (update state :removed inc)
    (str/starts-with? line "+") (cond-> (-> state (update :added inc) (update :at inc))
                                  (str/includes? line "TODO")
                                  (update :todos conj (str file ":" at)))
    :else (update state :at inc)))
(defn review [{:keys [number diff]}]
  (-> (reduce step {:number number :added 0 :removed 0 :todos []} (str/split-lines diff))
      (dissoc :file :at)))
(defn run [input] (return (mapv review (:pulls input))))`,
  python: `
import re
HUNK = re.compile(r"\\+(\\d+)")
def review(pull):
    file, at, added, removed, todos = None, 0, 0, 0, []
    for line in pull["diff"].splitlines():
        if line.startswith("--- "):
            continue
        if line.startswith("+++ "):
            file = line[6:]
        elif line.startswith("@@"):
            at = int(HUNK.search(line).group(1))
        elif line.startswith("-"):
            removed += 1
        elif line.startswith("+"):
            if "TODO" in line:
                todos.append(f"{file}:{at}")
            added += 1
            at += 1
        else:
            at += 1
    return {"number": pull["number"], "added": added, "removed": removed, "todos": todos}
def run(input):
    return [review(pull) for pull in input["pulls"]]`,
  javascript: ({ pulls }) =>
    pulls.map(({ number, diff }) => {
      let file = "", at = 0, added = 0, removed = 0;
      const todos = [];
      for (const line of diff.split("\n")) {
        if (line.startsWith("--- ")) continue;
        if (line.startsWith("+++ ")) file = line.slice(6);
        else if (line.startsWith("@@")) at = Number(line.match(/\+(\d+)/)![1]);
        else if (line.startsWith("-")) removed++;
        else if (line.startsWith("+")) {
          if (line.includes("TODO")) todos.push(`${file}:${at}`);
          added++;
          at++;
        } else at++;
      }
      return { number, added, removed, todos };
    }),
});

export const checksums = workload({
  sizes: [1500, 15_000],
  input: (size, random) => ({
    books: list(size, (id) => {
      const digits = [9, 7, 8, ...list(9, () => random(10))];
      const sum = digits.reduce((total, d, i) => total + d * (i % 2 ? 3 : 1), 0);
      const check = random(10) ? (10 - sum % 10) % 10 : random(10);
      const text = digits.join("") + (random(30) ? check : "");
      const parts = [
        text.slice(0, 3),
        text[3],
        text.slice(4, 8),
        text.slice(8, 12),
        text.slice(12),
      ];
      return { id, isbn: parts.join(pick(["-", "-", " ", ""], random)) };
    }),
  }),
  lisp: `(ns bench)
(defn check-digit [digits]
  (mod (- (reduce + (map * (butlast digits) (cycle [1 3])))) 10))
(defn problem [{:keys [id isbn]}]
  (let [digits (mapv #(parse-long (str %)) (remove #{\\- \\space} isbn))]
    (if (not= 13 (count digits))
      {:id id :problem "length"}
      (let [expected (check-digit digits)]
        (when (not= expected (peek digits))
          {:id id :problem "check digit" :suggestion (apply str (conj (pop digits) expected))})))))
(defn run [{:keys [books]}] (return (keep problem books)))`,
  python: `
def run(input):
    problems = []
    for book in input["books"]:
        digits = [int(c) for c in book["isbn"] if c not in "- "]
        if len(digits) != 13:
            problems.append({"id": book["id"], "problem": "length"})
            continue
        expected = -sum(d * w for d, w in zip(digits[:-1], [1, 3] * 6)) % 10
        if expected != digits[-1]:
            suggestion = "".join(str(d) for d in digits[:-1] + [expected])
            problems.append({"id": book["id"], "problem": "check digit", "suggestion": suggestion})
    return problems`,
  javascript: ({ books }) =>
    books.flatMap(({ id, isbn }) => {
      const digits = [...isbn].filter((c) => c !== "-" && c !== " ").map(Number);
      if (digits.length !== 13) return [{ id, problem: "length" }];
      const body = digits.slice(0, -1);
      const expected = (10 - body.reduce((sum, d, i) => sum + d * (i % 2 ? 3 : 1), 0) % 10) % 10;
      if (expected === digits[12]) return [];
      return [{ id, problem: "check digit", suggestion: body.join("") + expected }];
    }),
});

export const firewall = workload({
  sizes: [3000, 30_000],
  input: (size, random) => ({
    rules: list(40, (i) => ({
      name: `rule-${i}`,
      cidr: `10.${random(16)}.${64 * random(4)}.0/${pick([16, 18, 18, 20], random)}`,
      ports: random(3) ? list(2, () => pick([22, 80, 443, 5432, 8080], random)) : null,
    })),
    flows: list(size, () => ({
      source: `10.${random(16)}.${random(256)}.${random(256)}`,
      port: pick([22, 80, 443, 443, 5432, 8080], random),
      bytes: 40 + random(9000),
    })),
  }),
  lisp: `(ns bench (:require [clojure.string :as str]))
(defn ip->int [ip]
  (reduce (fn [n octet] (+ (* n 256) (parse-long octet))) 0 (str/split ip #"\\.")))
(defn prepare [{:keys [cidr] :as rule}]
  (let [[ip bits] (str/split cidr #"/")
        shift (- 32 (parse-long bits))]
    (assoc rule :shift shift :network (bit-shift-right (ip->int ip) shift))))
(defn first-match [rules {:keys [source port]}]
  (let [address (ip->int source)]
    (some (fn [{:keys [name shift network ports]}]
            (when (and (= network (bit-shift-right address shift))
                       (or (nil? ports) (some #{port} ports)))
              name))
          rules)))
(defn run [{:keys [rules flows]}]
  (let [prepared (mapv prepare rules)
        traffic (reduce (fn [m flow]
                          (update m (or (first-match prepared flow) "default")
                                  (fnil + 0) (:bytes flow)))
                        {}
                        flows)]
    (return {:bytes traffic :unused (remove traffic (map :name rules))})))`,
  python: `
def ip_to_int(ip):
    n = 0
    for octet in ip.split("."):
        n = n * 256 + int(octet)
    return n
def prepare(rule):
    ip, bits = rule["cidr"].split("/")
    shift = 32 - int(bits)
    return (rule["name"], shift, ip_to_int(ip) >> shift, rule["ports"])
def first_match(rules, flow):
    address = ip_to_int(flow["source"])
    for name, shift, network, ports in rules:
        if address >> shift == network and (ports is None or flow["port"] in ports):
            return name
    return "default"
def run(input):
    rules = [prepare(r) for r in input["rules"]]
    traffic = {}
    for flow in input["flows"]:
        name = first_match(rules, flow)
        traffic[name] = traffic.get(name, 0) + flow["bytes"]
    unused = [r["name"] for r in input["rules"] if r["name"] not in traffic]
    return {"bytes": traffic, "unused": unused}`,
  javascript: ({ rules, flows }) => {
    const toInt = (ip: string) => ip.split(".").reduce((n, octet) => n * 256 + Number(octet), 0);
    const prepared = rules.map((rule) => {
      const [ip, bits] = rule.cidr.split("/");
      const shift = 32 - Number(bits);
      return { ...rule, shift, network: toInt(ip) >>> shift };
    });
    const traffic: Record<string, number> = {};
    for (const { source, port, bytes } of flows) {
      const address = toInt(source);
      const name = prepared.find((r) =>
        address >>> r.shift === r.network && (!r.ports || r.ports.includes(port))
      )?.name ?? "default";
      traffic[name] = (traffic[name] ?? 0) + bytes;
    }
    return { bytes: traffic, unused: rules.map((r) => r.name).filter((n) => !(n in traffic)) };
  },
});
