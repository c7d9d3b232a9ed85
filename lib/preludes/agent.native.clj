(ns agent.native "The model's one action: a run_ptc_lisp tool call." {:visibility :prompt})

(defn tool-schema
  "Gives the definition of the run_ptc_lisp tool."
  []
  {"type" "function"
   "function" {"name" "run_ptc_lisp"
               "description" "Evaluates one PTC-Lisp program."
               "parameters" {"type" "object"
                             "additionalProperties" false
                             "required" ["program"]
                             "properties" {"program" {"type" "string"}}}}})

(defn- text? [value]
  (and (string? value) (not (str/blank? value))))

(defn- fault
  "Why the calls are not one usable action, or nil."
  [calls max-program-chars]
  (let [call (when (sequential? calls) (first calls))
        args (when (map? call) (:args call))]
    (cond
      (or (nil? calls) (= [] calls)) :missing-tool-call
      (not (map? call)) :invalid-tool-call
      (next calls) :multiple-tool-calls
      (not (text? (:id call))) :invalid-tool-call
      (not= "run_ptc_lisp" (:name call)) :wrong-tool-name
      (or (:args_error call)
          (not (map? args))
          (not= 1 (count args))
          (not (string? (:program args)))) :invalid-arguments
      (str/blank? (:program args)) :empty-program
      (> (count (:program args)) max-program-chars) :program-too-large)))

(defn- assistant-turn
  "The turn to keep in the transcript, or nil when the model produced nothing that can be kept."
  [response narration call]
  (when (or call (text? narration))
    (cond-> {"role" "assistant" "content" narration}
      call (assoc "tool_calls" [(select-keys call ["id" "name" "args"])])
      (some? (:reasoning response)) (assoc "reasoning" (:reasoning response)))))

(defn normalize
  "Classifies what llm/request gave as a map whose :kind is :tool-call (with :program),
  :protocol-error (with :reason), :model-output-truncated, :max-calls or :provider-error. The first
  two carry the assistant :message to keep, and :call-id when that holds a call."
  [response max-program-chars]
  (cond
    (not (map? response))
    {:kind :protocol-error :reason :missing-tool-call}

    (= :error (:status response))
    {:kind (if (= "max_calls" (get-in response [:details :limit])) :max-calls :provider-error)
     :error response}

    :else
    (let [reason (fault (:tool_calls response) max-program-chars)
          call (when (or (nil? reason) (= :program-too-large reason))
                 (first (:tool_calls response)))
          narration (if (string? (:content response)) (:content response) "")]
      (cond
        (nil? reason)
        {:kind :tool-call
         :program (get-in call [:args :program])
         :call-id (:id call)
         :message (assistant-turn response narration call)}

        (= "length" (:finish_reason response))
        {:kind :model-output-truncated
         :model (:model response)
         :output-limit (:output_limit response)}

        :else
        {:kind :protocol-error
         :reason reason
         :limit max-program-chars
         :call-id (:id call)
         :message (assistant-turn response (subs narration 0 2000) call)}))))
