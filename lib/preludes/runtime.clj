(ns runtime "What the run has used and has left." {:visibility :prompt})

(defn- unwrap [response]
  (if (= :ok (:status response)) (:value response) response))

(defn usage
  "Gives the calls, evaluations and memory that the run has used."
  []
  (unwrap (tool/runtime-usage {})))

(defn remaining
  "Gives what is left under the run's limits."
  []
  (unwrap (tool/runtime-remaining {})))
