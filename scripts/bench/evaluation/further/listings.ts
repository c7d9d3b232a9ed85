/** Cleaning up and checking lists. */

import { list, pick, word, workload } from "../workload.ts";

export const dedupe = workload({
  sizes: [3000, 30_000],
  input(size, random) {
    const people = list(size / 2, () => [word(random), word(random), `555${1000 + random(9000)}`]);
    return {
      contacts: list(size, (id) => {
        const [first, last, phone] = pick(people, random);
        return {
          id,
          name: pick(
            [`${first} ${last}`, `${last.toUpperCase()}, ${first}`, ` ${first}  ${last}.`],
            random,
          ),
          phone: pick([phone, `(${phone.slice(0, 3)}) ${phone.slice(3)}`], random),
          email: random(3) ? null : `${first}@example.com`,
        };
      }),
    };
  },
  lisp: String.raw`(ns bench (:require [clojure.string :as str]))
(defn match-key [{:keys [name phone]}]
  [(str/join " " (sort (re-seq #"[a-z]+" (str/lower-case name))))
   (str/replace phone #"\D" "")])
(defn run [{:keys [contacts]}]
  (return (->> (group-by match-key contacts)
               (filter (fn [[_ same]] (> (count same) 1)))
               (map (fn [[[name phone] same]]
                      {:keep (:id (first same))
                       :drop (mapv :id (rest same))
                       :name name
                       :phone phone
                       :email (some :email same)}))
               (sort-by :keep))))`,
  python: String.raw`
import re
def run(input):
    letters = re.compile(r"[a-z]+")
    other = re.compile(r"\D")
    groups = {}
    for c in input["contacts"]:
        key = (" ".join(sorted(letters.findall(c["name"].lower()))), other.sub("", c["phone"]))
        groups.setdefault(key, []).append(c)
    merged = []
    for (name, phone), same in groups.items():
        if len(same) > 1:
            emails = [c["email"] for c in same if c["email"]]
            merged.append({"keep": same[0]["id"], "drop": [c["id"] for c in same[1:]], "name": name,
                           "phone": phone, "email": emails[0] if emails else None})
    return sorted(merged, key=lambda m: m["keep"])`,
  javascript: ({ contacts }) => {
    const groups = Map.groupBy(
      contacts,
      ({ name, phone }) =>
        `${name.toLowerCase().match(/[a-z]+/g)!.sort().join(" ")}|${phone.replace(/\D/g, "")}`,
    );
    return [...groups].filter(([, same]) => same.length > 1).map(([key, same]) => {
      const [name, phone] = key.split("|");
      const email = same.find((c) => c.email)?.email ?? null;
      return { keep: same[0].id, drop: same.slice(1).map((c) => c.id), name, phone, email };
    }).sort((a, b) => a.keep - b.keep);
  },
});

export const validation = workload({
  sizes: [4000, 40_000],
  input: (size, random) => ({
    signups: list(size, () => ({
      name: random(15) ? word(random) : pick([null, "  "], random),
      email: `${word(random)}${random(12) ? "@" : " at "}${word(random)}.com`,
      age: random(15) ? 10 + random(80) : "unknown",
      role: pick(["admin", "editor", "viewer", "viewer", "viewer", "root"], random),
      topics: list(random(4), () => `t${random(12)}`),
    })),
  }),
  lisp: String.raw`(ns bench (:require [clojure.string :as str]))
(def roles #{"admin" "editor" "viewer"})
(defn problems [{:keys [name email age role topics]}]
  (cond-> []
    (str/blank? name) (conj "name is required")
    (not (re-matches #"[^@\s]+@[^@\s]+\.[a-z]{2,}" email)) (conj (str "bad email: " email))
    (not (integer? age)) (conj "age must be an integer")
    (and (integer? age) (not (<= 18 age 120))) (conj (str "age out of range: " age))
    (not (roles role)) (conj (str "unknown role: " role))
    (not= (count topics) (count (set topics))) (conj "topics repeat")))
(defn run [{:keys [signups]}]
  (let [invalid (->> signups
                     (map-indexed (fn [i signup] {:row i :errors (problems signup)}))
                     (filter (comp seq :errors)))]
    (return {:valid (- (count signups) (count invalid)) :invalid invalid})))`,
  python: String.raw`
import re
ROLES = {"admin", "editor", "viewer"}
EMAIL = re.compile(r"[^@\s]+@[^@\s]+\.[a-z]{2,}")
def problems(s):
    errors = []
    if not (s["name"] or "").strip():
        errors.append("name is required")
    if not EMAIL.fullmatch(s["email"]):
        errors.append(f"bad email: {s['email']}")
    if not isinstance(s["age"], int):
        errors.append("age must be an integer")
    elif not 18 <= s["age"] <= 120:
        errors.append(f"age out of range: {s['age']}")
    if s["role"] not in ROLES:
        errors.append(f"unknown role: {s['role']}")
    if len(s["topics"]) != len(set(s["topics"])):
        errors.append("topics repeat")
    return errors
def run(input):
    rows = [{"row": i, "errors": problems(s)} for i, s in enumerate(input["signups"])]
    invalid = [r for r in rows if r["errors"]]
    return {"valid": len(rows) - len(invalid), "invalid": invalid}`,
  javascript: ({ signups }) => {
    const roles = new Set(["admin", "editor", "viewer"]);
    const invalid = signups.map(({ name, email, age, role, topics }, row) => {
      const errors = [];
      if (!name?.trim()) errors.push("name is required");
      if (!/^[^@\s]+@[^@\s]+\.[a-z]{2,}$/.test(email)) errors.push(`bad email: ${email}`);
      if (typeof age !== "number") errors.push("age must be an integer");
      else if (age < 18 || age > 120) errors.push(`age out of range: ${age}`);
      if (!roles.has(role)) errors.push(`unknown role: ${role}`);
      if (topics.length !== new Set(topics).size) errors.push("topics repeat");
      return { row, errors };
    }).filter((r) => r.errors.length);
    return { valid: signups.length - invalid.length, invalid };
  },
});

export const versions = workload({
  sizes: [400, 4000],
  input: (size, random) => ({
    packages: list(size, (i) => {
      const version = () => `${1 + random(3)}.${random(14)}.${random(12)}`;
      return {
        name: `pkg-${i}`,
        installed: version(),
        releases: list(20, () => version() + (random(6) ? "" : "-beta")),
      };
    }),
  }),
  lisp: String.raw`(ns bench (:require [clojure.string :as str]))
(defn parse [version] (mapv parse-long (str/split version #"\.")))
(defn upgrades [{:keys [name installed releases]}]
  (let [current (parse installed)
        newer (->> releases
                   (remove #(str/includes? % "-"))
                   (map parse)
                   (filter #(pos? (compare % current)))
                   (sort #(compare %2 %1)))]
    (when (seq newer)
      {:name name
       :newest (mapv #(str/join "." %) (take 3 newer))
       :safe (some->> newer (filter #(= (first %) (first current))) first (str/join "."))})))
(defn run [input] (return (keep upgrades (:packages input))))`,
  python: `
def parse(version):
    return tuple(int(part) for part in version.split("."))
def show(version):
    return ".".join(str(part) for part in version)
def run(input):
    upgrades = []
    for p in input["packages"]:
        current = parse(p["installed"])
        stable = [parse(r) for r in p["releases"] if "-" not in r]
        newer = sorted([v for v in stable if v > current], reverse=True)
        if newer:
            safe = [v for v in newer if v[0] == current[0]]
            upgrades.append({"name": p["name"], "newest": [show(v) for v in newer[:3]],
                             "safe": show(safe[0]) if safe else None})
    return upgrades`,
  javascript: ({ packages }) => {
    const parse = (version: string) => version.split(".").map(Number);
    const compare = (a: number[], b: number[]) => a[0] - b[0] || a[1] - b[1] || a[2] - b[2];
    return packages.flatMap(({ name, installed, releases }) => {
      const current = parse(installed);
      const newer = releases.filter((r) => !r.includes("-")).map(parse)
        .filter((v) => compare(v, current) > 0).sort((a, b) => compare(b, a));
      if (!newer.length) return [];
      const safe = newer.find((v) => v[0] === current[0])?.join(".") ?? null;
      return { name, newest: newer.slice(0, 3).map((v) => v.join(".")), safe };
    });
  },
});
