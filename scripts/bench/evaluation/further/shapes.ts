/** JSON whose shape is not known beforehand. */

import { list, pick, type Random, word, workload } from "../workload.ts";

type Json = null | boolean | number | string | Json[] | Fields;
type Fields = { [key: string]: Json };

/** Has each setting with a chance of `percent`. */
function layer(percent: number, random: Random): Fields {
  const some = (fields: Fields) =>
    Object.fromEntries(Object.entries(fields).filter(() => random(100) < percent));
  const quota = () => some({ cpu: 100 * (1 + random(20)), memory: `${1 + random(8)}Gi` });
  return some({
    replicas: 1 + random(6),
    image: some({ registry: word(random), tag: `v${random(90)}`, pull: "always" }),
    resources: some({ requests: quota(), limits: quota() }),
    logging: some({ level: pick(["debug", "info", "warn"], random), sinks: [word(random)] }),
    probe: some({ enabled: !random(2), http: some({ path: `/${word(random)}`, port: 8080 }) }),
  });
}

export const settings = workload({
  sizes: [200, 2000],
  input: (size, random) => ({
    defaults: layer(100, random),
    environments: ["dev", "staging", "prod"].map((name) => ({ name, values: layer(60, random) })),
    services: list(size, (i) => ({
      name: `service-${i}`,
      values: layer(70, random),
      overrides: { staging: layer(30, random), prod: layer(50, random) } as Record<string, Fields>,
    })),
  }),
  lisp: `(ns bench)
(defn deep-merge [a b]
  (if (and (map? a) (map? b)) (merge-with deep-merge a b) b))
(defn run [{:keys [defaults environments services]}]
  (return (for [service services
                env environments
                :let [override (get (:overrides service) (keyword (:name env)) {})]]
            {:service (:name service)
             :environment (:name env)
             :config (reduce deep-merge defaults [(:values env) (:values service) override])})))`,
  python: `
def deep_merge(a, b):
    if not (isinstance(a, dict) and isinstance(b, dict)):
        return b
    merged = a.copy()
    for key, value in b.items():
        merged[key] = deep_merge(a[key], value) if key in a else value
    return merged
def run(input):
    rows = []
    for service in input["services"]:
        for env in input["environments"]:
            config = input["defaults"]
            override = service["overrides"].get(env["name"], {})
            for layer in [env["values"], service["values"], override]:
                config = deep_merge(config, layer)
            rows.append({"service": service["name"], "environment": env["name"], "config": config})
    return rows`,
  javascript: ({ defaults, environments, services }) => {
    const isObject = (x: Json): x is Fields => !!x && typeof x === "object" && !Array.isArray(x);
    const deepMerge = (a: Json, b: Json): Json => {
      if (!isObject(a) || !isObject(b)) return b;
      const merged = { ...a };
      for (const [key, value] of Object.entries(b)) merged[key] = deepMerge(a[key], value);
      return merged;
    };
    return services.flatMap((service) =>
      environments.map((env) => ({
        service: service.name,
        environment: env.name,
        config: [env.values, service.values, service.overrides[env.name] ?? {}]
          .reduce<Json>(deepMerge, defaults),
      }))
    );
  },
});

export const profiling = workload({
  sizes: [1500, 15_000],
  input: (size, random) => ({
    rows: list(size, (id): Fields => ({
      id,
      status: pick(["new", "active", "paused", "closed", null], random),
      amount: random(12) ? random(50_000) : `${random(500)} EUR`,
      verified: pick([true, false, null], random),
      country: pick(["SE", "DE", "FR", "US", "JP", "BR"], random),
      ...(random(3) ? { owner: word(random) } : {}),
      ...(random(4) ? {} : { tags: list(random(3), () => word(random)) }),
      ...(random(2) ? { score: random(8) ? random(1000) / 8 : null } : {}),
    })),
  }),
  lisp: `(ns bench)
(defn kind [value]
  (cond (nil? value) "null"
        (boolean? value) "boolean"
        (number? value) "number"
        (string? value) "string"
        (sequential? value) "array"
        :else "object"))
(defn profile [rows column]
  (let [values (->> rows (filter #(contains? % column)) (map #(get % column)))
        numbers (filter number? values)
        strings (filter string? values)]
    (cond-> {:missing (- (count rows) (count values)) :types (frequencies (map kind values))}
      (seq numbers) (assoc :min (apply min numbers) :max (apply max numbers))
      (seq strings) (assoc :distinct (count (set strings))
                           :longest (apply max (map count strings))))))
(defn run [{:keys [rows]}]
  (return (into {} (for [column (distinct (mapcat keys rows))]
                     [column (profile rows column)]))))`,
  python: `
def kind(value):
    if value is None:
        return "null"
    if isinstance(value, bool):
        return "boolean"
    if isinstance(value, (int, float)):
        return "number"
    if isinstance(value, str):
        return "string"
    return "array" if isinstance(value, list) else "object"
def profile(rows, column):
    values = [row[column] for row in rows if column in row]
    numbers = [v for v in values if isinstance(v, (int, float)) and not isinstance(v, bool)]
    strings = [v for v in values if isinstance(v, str)]
    types = {}
    for value in values:
        k = kind(value)
        types[k] = types.get(k, 0) + 1
    result = {"missing": len(rows) - len(values), "types": types}
    if numbers:
        result["min"] = min(numbers)
        result["max"] = max(numbers)
    if strings:
        result["distinct"] = len(set(strings))
        result["longest"] = max(len(s) for s in strings)
    return result
def run(input):
    rows = input["rows"]
    return {column: profile(rows, column) for column in {key for row in rows for key in row}}`,
  javascript: ({ rows }) => {
    const kind = (v: Json) => v === null ? "null" : Array.isArray(v) ? "array" : typeof v;
    const profile = (column: string) => {
      const values = rows.filter((row) => column in row).map((row) => row[column]);
      const numbers = values.filter((v) => typeof v === "number");
      const strings = values.filter((v) => typeof v === "string");
      const types: Record<string, number> = {};
      for (const k of values.map(kind)) types[k] = (types[k] ?? 0) + 1;
      return {
        missing: rows.length - values.length,
        types,
        ...(numbers.length ? { min: Math.min(...numbers), max: Math.max(...numbers) } : {}),
        ...(strings.length
          ? { distinct: new Set(strings).size, longest: Math.max(...strings.map((s) => s.length)) }
          : {}),
      };
    };
    const columns = new Set(rows.flatMap((row) => Object.keys(row)));
    return Object.fromEntries([...columns].map((column) => [column, profile(column)]));
  },
});

export const renaming = workload({
  sizes: [400, 4000],
  input: (size, random) => ({
    contacts: list(size, (id): Json => ({
      contact_id: id,
      first_name: word(random),
      middle_name: random(4) ? null : word(random),
      last_seen_at: random(3) ? 1_700_000_000 + random(9_000_000) : null,
      billing_address: {
        street_line: random(2) ? `${random(200)} ${word(random)}` : "",
        postal_code: random(2) ? String(10_000 + random(80_000)) : null,
      },
      phone_numbers: list(random(3), () => ({
        is_primary: !random(2),
        number: `+46${random(900_000_000)}`,
        extension: null,
      })),
    })),
  }),
  lisp: `(ns bench (:require [clojure.string :as str] [clojure.walk :as walk]))
(defn camel-case [k]
  (let [[head & more] (str/split (name k) #"_")]
    (apply str head (map str/capitalize more))))
(defn blank? [v]
  (or (nil? v) (and (or (string? v) (coll? v)) (empty? v))))
(defn tidy [node]
  (if (map? node)
    (into {} (for [[k v] node :when (not (blank? v))] [(camel-case k) v]))
    node))
(defn run [{:keys [contacts]}] (return (walk/postwalk tidy contacts)))`,
  python: `
def camel_case(key):
    head, *more = key.split("_")
    return head + "".join(part.capitalize() for part in more)
def blank(v):
    return v is None or (isinstance(v, (str, list, dict)) and len(v) == 0)
def tidy(node):
    if isinstance(node, list):
        return [tidy(item) for item in node]
    if isinstance(node, dict):
        entries = [(k, tidy(v)) for k, v in node.items()]
        return {camel_case(k): v for k, v in entries if not blank(v)}
    return node
def run(input):
    return tidy(input["contacts"])`,
  javascript: ({ contacts }) => {
    const camelCase = (key: string) => {
      const [head, ...more] = key.split("_");
      return head + more.map((part) => part[0].toUpperCase() + part.slice(1)).join("");
    };
    const blank = (v: Json) =>
      v === null || v === "" || (typeof v === "object" && !Object.keys(v).length);
    const tidy = (node: Json): Json => {
      if (Array.isArray(node)) return node.map(tidy);
      if (node === null || typeof node !== "object") return node;
      return Object.fromEntries(
        Object.entries(node).map(([k, v]) => [k, tidy(v)] as const)
          .filter(([, v]) => !blank(v)).map(([k, v]) => [camelCase(k), v]),
      );
    };
    return tidy(contacts);
  },
});
