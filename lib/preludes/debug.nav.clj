(ns debug.nav
  "Walks the private evidence of earlier runs. Needs an inspection snapshot with the alias debug.nav."
  {:visibility :prompt})

(defn runs
  "Gives a page of runs, newest first. Example: (debug.nav/runs {\"status\" \"error\" \"limit\" 1})"
  [options]
  (cap/unwrap! (tool/debug.nav.runs options)))

(defn open
  "Gives a run's metadata and result, and its collections with the filters of each."
  [run-id]
  (cap/unwrap! (tool/debug.nav.open {"run_id" run-id})))

(defn read
  "Gives a page of one collection. options holds collection, any of its filters, limit and cursor,
  side by side. For a failed run, read execution_errors, generated_sources and capability_calls in
  that order. The others are prelude_sources, turns, model_exchanges, provider_exchanges,
  execution_prints and activity. Example: (debug.nav/read id {\"collection\" \"execution_errors\"})"
  [run-id options]
  (cap/unwrap! (tool/debug.nav.read (assoc options "run_id" run-id))))

(defn- refuse [reason message]
  (fail {:status :error :kind :invalid_input :reason reason :details {:message message}}))

(defn follow
  "Reads what one of an item's relationships points to, and gives {\"relationship\" r \"page\" p}.
  options may hold limit and cursor. It fails if the state is unavailable or filters is nil."
  [run-id relationship options]
  (let [{:strs [target_collection filters state]} (when (map? relationship) relationship)]
    (cond
      (not (string? target_collection))
      (refuse :invalid_relationship "give one entry of an item's relationships")

      (or (= "unavailable" state) (not (map? filters)))
      (refuse :relationship_unavailable "the relationship leads nowhere; check its state first")

      (not (and (map? options) (empty? (dissoc options "limit" "cursor"))))
      (refuse :invalid_options "options must be a map of at most limit and cursor")

      :else
      {"relationship" relationship
       "page" (read run-id (merge filters options {"collection" target_collection}))})))
