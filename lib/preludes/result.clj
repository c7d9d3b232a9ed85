(ns result "A common shape for workflow results." {:visibility :prompt})

(defn ok
  "Gives {:ok true :value value}."
  [value]
  {:ok true :value value})

(defn error
  "Gives {:ok false :kind kind :reason reason}."
  [kind reason]
  {:ok false :kind kind :reason reason})

(defn ok?
  "True for a result that ok built."
  [result]
  (and (map? result) (true? (:ok result))))
