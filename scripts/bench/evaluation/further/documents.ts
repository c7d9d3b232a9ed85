/** Rewriting text and nested JSON. */

import { list, pick, word, workload } from "../workload.ts";

export const flatten = workload({
  sizes: [800, 8000],
  input: (size, random) => ({
    documents: list(size, (id) => ({
      id,
      buyer: { name: word(random), address: { city: word(random), zip: random(99_999) } },
      lines: list(1 + random(3), () => ({ sku: word(random), qty: random(9) })),
      flags: { gift: !random(4), note: random(2) ? null : word(random) },
    })),
  }),
  lisp: `(ns bench)
(defn leaves [path value]
  (cond (map? value)
        (mapcat (fn [[k v]] (leaves (if path (str path "." (name k)) (name k)) v)) value)
        (sequential? value)
        (apply concat (map-indexed (fn [i v] (leaves (str path "[" i "]") v)) value))
        :else [[path value]]))
(defn run [{:keys [documents]}]
  (return (mapv #(into {} (leaves nil %)) documents)))`,
  python: `
def leaves(path, value):
    if isinstance(value, dict):
        return [leaf for k, v in value.items() for leaf in leaves(f"{path}.{k}" if path else k, v)]
    if isinstance(value, list):
        return [leaf for i, v in enumerate(value) for leaf in leaves(f"{path}[{i}]", v)]
    return [(path, value)]
def run(input):
    return [dict(leaves("", d)) for d in input["documents"]]`,
  javascript: ({ documents }) => {
    const leaves = (path: string, value: unknown): [string, unknown][] => {
      if (Array.isArray(value)) return value.flatMap((v, i) => leaves(`${path}[${i}]`, v));
      if (value === null || typeof value !== "object") return [[path, value]];
      return Object.entries(value).flatMap(([k, v]) => leaves(path ? `${path}.${k}` : k, v));
    };
    return documents.map((d) => Object.fromEntries(leaves("", d)));
  },
});

export const templates = workload({
  sizes: [1500, 15_000],
  input: (size, random) => ({
    letters: {
      due: "Dear {{user.name}}, invoice {{invoice.number}} of {{invoice.total}} EUR is now due.",
      sent: "Hi {{user.name}}! Order {{invoice.number}} is off to {{user.city}} by {{carrier}}.",
    } as Record<string, string>,
    messages: list(size, (number) => ({
      letter: pick(["due", "sent"], random),
      values: {
        user: { name: word(random), city: word(random) },
        invoice: { number, total: random(900) },
        ...random(4) ? { carrier: word(random) } : {},
      },
    })),
  }),
  lisp: String.raw`(ns bench (:require [clojure.string :as str]))
(defn render [template values]
  (str/replace template #"\{\{([\w.]+)\}\}"
               (fn [[_ path]] (str (get-in values (map keyword (str/split path #"\.")) "n/a")))))
(defn run [{:keys [letters messages]}]
  (return (for [{:keys [letter values]} messages]
            (render (get letters (keyword letter)) values))))`,
  python: String.raw`
import re
SLOT = re.compile(r"\{\{([\w.]+)\}\}")
def lookup(value, path):
    for key in path.split("."):
        if key not in value:
            return "n/a"
        value = value[key]
    return str(value)
def render(template, values):
    parts = []
    at = 0
    for match in SLOT.finditer(template):
        parts.append(template[at:match.start()])
        parts.append(lookup(values, match.group(1)))
        at = match.end()
    return "".join(parts) + template[at:]
def run(input):
    return [render(input["letters"][m["letter"]], m["values"]) for m in input["messages"]]`,
  javascript: ({ letters, messages }) => {
    const step = (value: unknown, key: string) => (value as Record<string, unknown>)?.[key];
    return messages.map(({ letter, values }) =>
      letters[letter].replace(
        /\{\{([\w.]+)\}\}/g,
        (_, path: string) => String(path.split(".").reduce(step, values) ?? "n/a"),
      )
    );
  },
});

export const urls = workload({
  sizes: [2000, 20_000],
  input: (size, random) => ({
    links: list(size, () => {
      const host = pick(["www.Example.com", "shop.example.com", "example.org"], random);
      const query = [`q=${word(random)}`, `utm_source=${word(random)}`, `page=${random(9)}`, "all"]
        .filter(() => random(3)).join("&");
      return `https://${host}/${word(random)}/${random(99)}${pick(["", "/"], random)}` +
        `${query && "?"}${query}${pick(["", "#top"], random)}`;
    }),
  }),
  lisp: String.raw`(ns bench (:require [clojure.string :as str]))
(defn parse-query [query]
  (if (str/blank? query)
    {}
    (into {} (for [pair (str/split query #"&")
                   :let [[k v] (str/split pair #"=" 2)]
                   :when (not (str/starts-with? k "utm_"))]
               [k (or v "")]))))
(defn canonical [link]
  (let [[_ host path query] (re-matches #"https?://([^/]+)([^?#]*)(?:\?([^#]*))?(?:#.*)?" link)
        params (parse-query query)]
    (cond-> (str (str/replace-first (str/lower-case host) #"^www\." "")
                 (str/replace path #"/$" ""))
      (seq params) (str "?" (str/join "&" (for [[k v] (sort params)] (str k "=" v)))))))
(defn run [input] (return (distinct (map canonical (:links input)))))`,
  python: String.raw`
import re
URL = re.compile(r"https?://([^/]+)([^?#]*)(?:\?([^#]*))?(?:#.*)?")
def canonical(link):
    host, path, query = URL.fullmatch(link).groups()
    params = {}
    for pair in query.split("&") if query else []:
        k, _, v = pair.partition("=")
        if not k.startswith("utm_"):
            params[k] = v
    url = host.lower().removeprefix("www.") + path.removesuffix("/")
    if params:
        url += "?" + "&".join(f"{k}={v}" for k, v in sorted(params.items()))
    return url
def run(input):
    return list(dict.fromkeys([canonical(link) for link in input["links"]]))`,
  javascript: ({ links }) => {
    const canonical = (link: string) => {
      const [, host, path, query] = /^https?:\/\/([^/]+)([^?#]*)(?:\?([^#]*))?(?:#.*)?$/.exec(
        link,
      )!;
      const params: Record<string, string> = {};
      for (const pair of query ? query.split("&") : []) {
        const [k, v = ""] = pair.split("=");
        if (!k.startsWith("utm_")) params[k] = v;
      }
      const url = host.toLowerCase().replace(/^www\./, "") + path.replace(/\/$/, "");
      const kept = Object.keys(params).sort().map((k) => `${k}=${params[k]}`);
      return kept.length ? `${url}?${kept.join("&")}` : url;
    };
    return [...new Set(links.map(canonical))];
  },
});

export const payloads = workload({
  sizes: [3000, 30_000],
  input: (size, random) => ({
    queue: list(size, (i) => ({
      receipt: `r${i}`,
      body: JSON.stringify({
        type: pick(["charge", "refund", "ping"], random),
        data: { payer: word(random), cents: random(9000), memo: `"${word(random)}"` },
        attempts: list(1 + random(3), () => ({ code: pick([200, 429, 503], random) })),
      }),
    })),
  }),
  lisp: `(ns bench)
(defn retry [{:keys [receipt body]}]
  (let [{:strs [type data attempts]} (json/parse-string body)]
    (when (and (not= type "ping") (not-any? #(= 200 (get % "code")) attempts))
      {:receipt receipt
       :body (json/generate-string [type (get data "cents") (get data "memo") (count attempts)])})))
(defn run [input] (return (keep retry (:queue input))))`,
  python: `
def run(input):
    retries = []
    for message in input["queue"]:
        event = json.loads(message["body"])
        if event["type"] != "ping" and not any(a["code"] == 200 for a in event["attempts"]):
            data = event["data"]
            body = [event["type"], data["cents"], data["memo"], len(event["attempts"])]
            retries.append({"receipt": message["receipt"],
                            "body": json.dumps(body, separators=(",", ":"))})
    return retries`,
  javascript: ({ queue }) =>
    queue.flatMap(({ receipt, body }) => {
      const { type, data, attempts } = JSON.parse(body);
      if (type === "ping" || attempts.some((a: { code: number }) => a.code === 200)) return [];
      return { receipt, body: JSON.stringify([type, data.cents, data.memo, attempts.length]) };
    }),
});
