(ns agent.main "A ready-made manifest entry for one agent." {:visibility :prompt})

(defn- option? [key]
  (contains? #{"model" "mission" "max_turns" "max_program_chars" "max_observation_chars"
               "max_transcript_chars" "consolidate_at_turns_remaining"}
             (str/replace (if (keyword? key) (name key) (str key)) "-" "_")))

(defn run
  "Runs the input's task with its agent options, and ends the workflow with a value that meets
  the result contract."
  {:signature "(input {task :string, agent {model :string?, mission :string?, max_turns :any?, max_program_chars :any?, max_observation_chars :any?, max_transcript_chars :any?, consolidate_at_turns_remaining :int?}?}) -> :any"}
  [input]
  (doseq [key (filter option? (keys input))]
    (tool/kernel-agent-misplaced-option {"option" (name key) "alone" (nil? (:agent input))}))
  (return (agent.core/run-result-value (:task input) (or (:agent input) {}))))
