(ns workflow.event "Notes that a workflow adds to its trace." {:visibility :prompt})

(defn annotate
  "Records a \"progress\" or \"agent-action\" annotation. Another type, or data outside the
  type's vocabulary, gives {:status :error :kind :invalid_annotation} and records nothing."
  [annotation-type data]
  (tool/workflow-annotate {"type" annotation-type "data" data}))
