(ns llm "Requests to the selected language models." {:visibility :prompt})

(defn request
  "Sends a map of messages and optional system, tools, schema, cache and model. Gives the
  response, or on any failure the {:status :error ...} map, which the caller must check."
  [request]
  (let [response (tool/llm-request request)]
    (if (= :ok (:status response)) (:value response) response)))
