/** Searching, cleaning and laying out text. */

import { list, word, workload } from "../workload.ts";

export const search = workload({
  sizes: [600, 6000],
  input(size, random) {
    const vocabulary = list(3000, () => word(random));
    const text = (length: number) =>
      list(length, () => vocabulary[random(1 + random(3000))]).join(" ");
    return {
      pages: list(size, (id) => ({ id, body: `The ${text(15)}, and ${text(15)}.` })),
      queries: list(100, () => text(3)),
    };
  },
  lisp: `(ns bench (:require [clojure.string :as str]))
(def stop-words #{"the" "and" "of" "to"})
(defn terms [text] (remove stop-words (re-seq #"[a-z]+" (str/lower-case text))))
(defn add-page [index {:keys [id body]}]
  (reduce-kv (fn [index term n] (assoc-in index [term id] n)) index (frequencies (terms body))))
(defn best [index query]
  (->> (terms query)
       (map #(get index % {}))
       (apply merge-with +)
       (sort-by (fn [[id score]] [(- score) id]))
       (take 5)
       (mapv (fn [[id score]] {:id id :score score}))))
(defn run [{:keys [pages queries]}]
  (let [index (reduce add-page {} pages)]
    (return {:terms (count index) :hits (map (partial best index) queries)})))`,
  python: `
import re
STOP_WORDS = {"the", "and", "of", "to"}
WORD = re.compile(r"[a-z]+")
def terms(text):
    return [t for t in WORD.findall(text.lower()) if t not in STOP_WORDS]
def best(index, query):
    scores = {}
    for term in terms(query):
        for id, n in index.get(term, {}).items():
            scores[id] = scores.get(id, 0) + n
    top = sorted(scores.items(), key=lambda e: (-e[1], e[0]))[:5]
    return [{"id": id, "score": score} for id, score in top]
def run(input):
    index = {}
    for page in input["pages"]:
        for term in terms(page["body"]):
            postings = index.setdefault(term, {})
            postings[page["id"]] = postings.get(page["id"], 0) + 1
    return {"terms": len(index), "hits": [best(index, q) for q in input["queries"]]}`,
  javascript: ({ pages, queries }) => {
    const stopWords = new Set(["the", "and", "of", "to"]);
    const terms = (text: string) =>
      text.toLowerCase().match(/[a-z]+/g)!.filter((t) => !stopWords.has(t));
    const index = new Map<string, Map<number, number>>();
    for (const { id, body } of pages) {
      for (const term of terms(body)) {
        if (!index.has(term)) index.set(term, new Map());
        const postings = index.get(term)!;
        postings.set(id, (postings.get(id) ?? 0) + 1);
      }
    }
    const hits = queries.map((query) => {
      const scores = new Map<number, number>();
      for (const term of terms(query)) {
        for (const [id, n] of index.get(term) ?? []) scores.set(id, (scores.get(id) ?? 0) + n);
      }
      return [...scores].sort((a, b) => b[1] - a[1] || a[0] - b[0]).slice(0, 5)
        .map(([id, score]) => ({ id, score }));
    });
    return { terms: index.size, hits };
  },
});

export const redaction = workload({
  sizes: [1000, 10_000],
  input: (size, random) => ({
    traces: list(size, (id) => ({
      id,
      request: {
        headers: { accept: "text/plain", token: word(random) },
        body: { note: `write to ${word(random)}@example.com soon`, coupon: null },
      },
      steps: list(
        random(4),
        () => ({ name: word(random), secret: random(2) ? null : random(999) }),
      ),
    })),
  }),
  lisp: String.raw`(ns bench (:require [clojure.string :as str] [clojure.walk :as walk]))
(def sensitive #{"token" "secret" "password"})
(defn scrub [x]
  (cond (map? x) (into {} (for [[k v] x :when (some? v)]
                            [k (if (sensitive (name k)) "***" v)]))
        (string? x) (str/replace x #"\w+@[\w.]+" "<email>")
        :else x))
(defn run [input] (return (walk/postwalk scrub (:traces input))))`,
  python: String.raw`
import re
SENSITIVE = {"token", "secret", "password"}
EMAIL = re.compile(r"\w+@[\w.]+")
def scrub(x):
    if isinstance(x, dict):
        return {k: "***" if k in SENSITIVE else scrub(v) for k, v in x.items() if v is not None}
    if isinstance(x, list):
        return [scrub(v) for v in x]
    return EMAIL.sub("<email>", x) if isinstance(x, str) else x
def run(input):
    return scrub(input["traces"])`,
  javascript: ({ traces }) => {
    const sensitive = new Set(["token", "secret", "password"]);
    const scrub = (x: unknown): unknown => {
      if (Array.isArray(x)) return x.map(scrub);
      if (typeof x === "string") return x.replace(/\w+@[\w.]+/g, "<email>");
      if (x === null || typeof x !== "object") return x;
      return Object.fromEntries(
        Object.entries(x).filter(([, v]) => v !== null)
          .map(([k, v]) => [k, sensitive.has(k) ? "***" : scrub(v)]),
      );
    };
    return scrub(traces);
  },
});

export const wrapping = workload({
  sizes: [600, 6000],
  input: (size, random) => ({
    comments: list(size, () => ({
      author: word(random),
      text: list(10 + random(80), () => word(random)).join(" "),
    })),
  }),
  lisp: String.raw`(ns bench (:require [clojure.string :as str]))
(defn wrap [width text]
  (loop [[word & more] (str/split text #"\s+") line "" lines []]
    (cond (nil? word) (conj lines line)
          (empty? line) (recur more word lines)
          (<= (+ (count line) 1 (count word)) width) (recur more (str line " " word) lines)
          :else (recur more word (conj lines line)))))
(defn quoted [{:keys [author text]}]
  (str/join "\n" (concat [(str (str/capitalize author) " wrote:")
                          (apply str (repeat (+ 7 (count author)) "-"))]
                         (map #(format "| %-60s |" %) (wrap 60 text)))))
(defn run [input] (return (str/join "\n\n" (map quoted (:comments input)))))`,
  python: String.raw`
def wrap(width, text):
    lines = []
    line = ""
    for word in text.split():
        if not line:
            line = word
        elif len(line) + 1 + len(word) <= width:
            line += " " + word
        else:
            lines.append(line)
            line = word
    return lines + [line]
def quoted(c):
    head = [c["author"].capitalize() + " wrote:", "-" * (7 + len(c["author"]))]
    return "\n".join(head + [f"| {line:<60} |" for line in wrap(60, c["text"])])
def run(input):
    return "\n\n".join(quoted(c) for c in input["comments"])`,
  javascript: ({ comments }) => {
    const wrap = (width: number, text: string) => {
      const lines = [];
      let line = "";
      for (const word of text.split(/\s+/)) {
        if (!line) line = word;
        else if (line.length + 1 + word.length <= width) line += " " + word;
        else {
          lines.push(line);
          line = word;
        }
      }
      return [...lines, line];
    };
    return comments.map(({ author, text }) =>
      [
        `${author[0].toUpperCase()}${author.slice(1)} wrote:`,
        "-".repeat(7 + author.length),
        ...wrap(60, text).map((line) => `| ${line.padEnd(60)} |`),
      ].join("\n")
    ).join("\n\n");
  },
});
