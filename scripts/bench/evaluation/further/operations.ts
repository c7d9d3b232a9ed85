/** Planning the work of a business. */

import { list, pick, word, workload } from "../workload.ts";

export const depots = workload({
  sizes: [800, 8000],
  input(size, random) {
    const place = () => ({ lat: 45 + random(100_000) / 10_000, lon: random(200_000) / 10_000 });
    return {
      depots: list(25, (i) => ({ code: `D${i}`, ...place() })),
      stops: list(size, (id) => ({ id, ...place() })),
    };
  },
  lisp: `(ns bench)
(defn radians [degrees] (* degrees (/ Math/PI 180)))
(defn haversine [a b]
  (let [dlat (radians (- (:lat b) (:lat a)))
        dlon (radians (- (:lon b) (:lon a)))
        h (+ (Math/pow (Math/sin (/ dlat 2)) 2)
             (* (Math/cos (radians (:lat a)))
                (Math/cos (radians (:lat b)))
                (Math/pow (Math/sin (/ dlon 2)) 2)))]
    (* 2 6371 (Math/asin (Math/sqrt h)))))
(defn run [{:keys [depots stops]}]
  (return (for [stop stops
                :let [depot (apply min-key #(haversine stop %) depots)]]
            {:stop (:id stop) :depot (:code depot) :km (Math/round (haversine stop depot))})))`,
  python: `
import math
def haversine(a, b):
    dlat = math.radians(b["lat"] - a["lat"])
    dlon = math.radians(b["lon"] - a["lon"])
    h = (math.sin(dlat / 2) ** 2
         + math.cos(math.radians(a["lat"])) * math.cos(math.radians(b["lat"]))
         * math.sin(dlon / 2) ** 2)
    return 2 * 6371 * math.asin(math.sqrt(h))
def route(stop, depots):
    depot = min(depots, key=lambda d: haversine(stop, d))
    return {"stop": stop["id"], "depot": depot["code"], "km": round(haversine(stop, depot))}
def run(input):
    return [route(stop, input["depots"]) for stop in input["stops"]]`,
  javascript: ({ depots, stops }) => {
    type Place = { lat: number; lon: number };
    const radians = (degrees: number) => degrees * (Math.PI / 180);
    const haversine = (a: Place, b: Place) => {
      const h = Math.sin(radians(b.lat - a.lat) / 2) ** 2 +
        Math.cos(radians(a.lat)) * Math.cos(radians(b.lat)) *
          Math.sin(radians(b.lon - a.lon) / 2) ** 2;
      return 2 * 6371 * Math.asin(Math.sqrt(h));
    };
    return stops.map((stop) => {
      const distances = depots.map((depot) => haversine(stop, depot));
      const km = Math.min(...distances);
      return { stop: stop.id, depot: depots[distances.indexOf(km)].code, km: Math.round(km) };
    });
  },
});

export const throttling = workload({
  sizes: [12_000, 120_000],
  input(size, random) {
    let at = 0;
    return {
      window: 10_000,
      limit: 20,
      requests: list(size, (id) => ({
        id,
        at: at += random(20),
        client: `key-${random(1 + random(120))}`,
      })),
    };
  },
  lisp: `(ns bench)
(defn run [{:keys [window limit requests]}]
  (let [admit (fn [[accepted rejected] {:keys [id at client]}]
                (let [recent (vec (drop-while #(<= % (- at window)) (get accepted client)))]
                  (if (< (count recent) limit)
                    [(assoc accepted client (conj recent at)) rejected]
                    [accepted
                     (conj rejected
                           {:id id :client client :wait (- (+ (first recent) window) at)})])))
        [_ rejected] (reduce admit [{} []] requests)]
    (return {:clients (frequencies (map :client rejected)) :latest (take-last 20 rejected)})))`,
  python: `
def run(input):
    window, limit = input["window"], input["limit"]
    accepted = {}
    rejected = []
    for request in input["requests"]:
        at, client = request["at"], request["client"]
        recent = accepted.setdefault(client, [])
        while recent and recent[0] <= at - window:
            recent.pop(0)
        if len(recent) < limit:
            recent.append(at)
        else:
            wait = recent[0] + window - at
            rejected.append({"id": request["id"], "client": client, "wait": wait})
    clients = {}
    for r in rejected:
        clients[r["client"]] = clients.get(r["client"], 0) + 1
    return {"clients": clients, "latest": rejected[-20:]}`,
  javascript: ({ window, limit, requests }) => {
    const accepted: Record<string, number[]> = {};
    const rejected = [];
    for (const { id, at, client } of requests) {
      const recent = accepted[client] ??= [];
      while (recent.length && recent[0] <= at - window) recent.shift();
      if (recent.length < limit) recent.push(at);
      else rejected.push({ id, client, wait: recent[0] + window - at });
    }
    const clients: Record<string, number> = {};
    for (const { client } of rejected) clients[client] = (clients[client] ?? 0) + 1;
    return { clients, latest: rejected.slice(-20) };
  },
});

export const variants = workload({
  sizes: [100, 1000],
  input(size, random) {
    const axis = (...names: string[]) =>
      names.slice(0, 2 + random(names.length - 1))
        .map((code) => ({ code, extra: 50 * random(10) }));
    return {
      products: list(size, (i) => ({
        sku: `${word(random)}${i}`,
        cents: 1000 + random(9000),
        axes: [
          axis("xs", "s", "m", "l", "xl"),
          axis("red", "navy", "black", "white"),
          axis("cotton", "wool", "linen"),
          axis("slim", "loose"),
        ].slice(0, 2 + random(3)),
        unavailable: list(random(3), () => [
          pick(["xs", "s", "m"], random),
          pick(["red", "navy", "wool"], random),
        ]),
      })),
    };
  },
  lisp: `(ns bench (:require [clojure.string :as str]))
(defn combinations [axes]
  (reduce (fn [combos axis] (for [combo combos option axis] (conj combo option))) [[]] axes))
(defn run [{:keys [products]}]
  (return (for [{:keys [sku cents axes unavailable]} products
                combo (combinations axes)
                :let [codes (map :code combo)
                      chosen (set codes)]
                :when (not-any? #(every? chosen %) unavailable)]
            {:sku (str/upper-case (str/join "-" (cons sku codes)))
             :cents (apply + cents (map :extra combo))})))`,
  python: `
def combinations(axes):
    combos = [[]]
    for axis in axes:
        combos = [combo + [option] for combo in combos for option in axis]
    return combos
def run(input):
    variants = []
    for p in input["products"]:
        for combo in combinations(p["axes"]):
            codes = [option["code"] for option in combo]
            chosen = set(codes)
            if not any(all(code in chosen for code in rule) for rule in p["unavailable"]):
                variants.append({"sku": "-".join([p["sku"]] + codes).upper(),
                                 "cents": p["cents"] + sum(option["extra"] for option in combo)})
    return variants`,
  javascript: ({ products }) => {
    const combinations = <T>(axes: T[][]) =>
      axes.reduce<T[][]>(
        (combos, axis) => combos.flatMap((combo) => axis.map((option) => [...combo, option])),
        [[]],
      );
    const variants = [];
    for (const { sku, cents, axes, unavailable } of products) {
      for (const combo of combinations(axes)) {
        const codes = combo.map((option) => option.code);
        const chosen = new Set(codes);
        if (unavailable.some((rule) => rule.every((code) => chosen.has(code)))) continue;
        variants.push({
          sku: [sku, ...codes].join("-").toUpperCase(),
          cents: combo.reduce((sum, option) => sum + option.extra, cents),
        });
      }
    }
    return variants;
  },
});
