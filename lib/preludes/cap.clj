(ns cap "Find capabilities, unwrap their answers and walk their pages." {:visibility :discoverable})

(defn unwrap!
  "Gives the :value of a capability's answer, or fails the program with the answer itself."
  [response]
  (if (and (map? response) (= :ok (:status response)))
    (:value response)
    (fail response)))

(defn- value-or-error [response]
  (if (= :ok (:status response)) (:value response) response))

(defn list
  "Lists the capabilities of the current environment."
  []
  (value-or-error (tool/cap-list {})))

(defn describe
  "Gives the description, effect and schemas of the capability with this name."
  [name]
  (value-or-error (tool/cap-describe {"name" name})))

(defn- text? [value]
  (and (string? value) (not= "" value)))

(defn- refuse [reason]
  (fail {:status :error :kind :pagination_error :reason reason}))

(defn- check-page [page snapshot seen]
  (cond
    ;; Failing with the answer itself lets an agent correct a failed read.
    (and (map? page) (= :error (:status page))) (fail page)
    (not (and (map? page)
              (sequential? (:items page))
              (contains? page "next_cursor")
              (text? (:snapshot_hash page)))) (refuse :invalid_page)
    (and snapshot (not= snapshot (:snapshot_hash page))) (refuse :snapshot_changed)
    (contains? seen (:next_cursor page)) (refuse :cursor_cycle)
    :else page))

(defn fold-pages
  "Reduces the items of (fetch cursor) pages with (step state item), starting from initial. A page
  has items, next_cursor and a snapshot_hash that must not change. opts has max_pages and, to
  resume, cursor and snapshot_hash. Gives :value, :complete?, :pages, :next_cursor, :snapshot_hash."
  [fetch step initial opts]
  (let [{:keys [max_pages cursor snapshot_hash]} opts]
    (cond
      (not (pos-int? max_pages)) (refuse :invalid_max_pages)
      (and (some? cursor) (not (text? snapshot_hash))) (refuse :missing_snapshot_hash))
    (loop [state initial, cursor cursor, snapshot snapshot_hash, seen #{}, pages 1]
      (let [seen (if (nil? cursor) seen (conj seen cursor))
            page (check-page (fetch cursor) snapshot seen)
            state (reduce step state (:items page))
            following (:next_cursor page)]
        (if (or (nil? following) (= pages max_pages))
          {:value state
           :complete? (nil? following)
           :pages pages
           :next_cursor following
           :snapshot_hash (:snapshot_hash page)}
          (recur state following (:snapshot_hash page) seen (inc pages)))))))
