(ns agent.retry "When, and how soon, an agent may try again." {:visibility :prompt})

(defn retry?
  "True when another turn follows this one. Turns count from 0."
  [turn max-turns]
  (< (inc turn) max-turns))

(defn backoff-ms
  "A delay that starts at cfg's backoff_ms (100) and doubles each turn up to max_backoff_ms (5000)."
  [turn cfg]
  (min (or (:max_backoff_ms cfg) 5000)
       (* (or (:backoff_ms cfg) 100) (bit-shift-left 1 (max 0 (min turn 30))))))
