(ns kernel "Evaluate and check programs in a named mission." {:visibility :prompt})

(defn- unwrap [response]
  (if (= :ok (:status response)) (:value response) response))

(defn eval
  "Evaluates a (program ...) form in the mission and gives a map with its :outcome."
  [mission program-value]
  (unwrap (tool/kernel-eval {"mission" mission "program" program-value})))

(defn eval-with
  "Like eval, with a JSON value that the program reads as data/params."
  [mission program-value params]
  (unwrap (tool/kernel-eval {"mission" mission "program" program-value "params" params})))

(defn eval-source
  "Evaluates source text in the mission and gives a map with its :outcome."
  [mission source]
  (unwrap (tool/kernel-eval {"mission" mission "source" source})))

(defn eval-source-with
  "Like eval-source, with a JSON value that the program reads as data/params."
  [mission source params]
  (unwrap (tool/kernel-eval {"mission" mission "source" source "params" params})))

(defn check-source
  "Compiles source text for the mission without running it. :outcome is :valid or :invalid."
  [mission source]
  (unwrap (tool/kernel-check-source {"mission" mission "source" source})))

(defn check-terminal-source
  "Like check-source, and the text must be a single return or fail form."
  [mission source]
  (unwrap (tool/kernel-check-source {"mission" mission "source" source "terminal" true})))

(defn mission-inventory
  "Gives the mission's visible exports, capabilities, data and limits as JSON text."
  [mission]
  (unwrap (tool/kernel-mission-inventory {"mission" mission})))

(defn mission-model-context
  "Gives the part of the inventory that a prompt needs, with compact shapes, as JSON text."
  [mission]
  (unwrap (tool/kernel-mission-model-context {"mission" mission})))

(defn validate-result
  "Checks a value against the manifest's result contract. Gives :valid? and :violations."
  [value]
  (unwrap (tool/kernel-result-contract {"value" value})))
