(ns analysis "Queries over a frozen capture of earlier runs." {:visibility :prompt})

(defn runs
  "Gives a page of runs, newest first. Example: (analysis/runs {\"status\" \"error\" \"limit\" 5})"
  [options]
  (cap/unwrap! (tool/analysis-runs options)))

(defn open
  "Gives a run's metadata and result, and its collections with the filters of each."
  [run-id]
  (cap/unwrap! (tool/analysis-open {"run_id" run-id})))

(defn read
  "Gives a page of one collection. options holds collection, any of its filters, limit and cursor.
  Example: (analysis/read id {\"collection\" \"activity\" \"status\" \"error\"})"
  [run-id options]
  (cap/unwrap! (tool/analysis-read (assoc options "run_id" run-id))))
