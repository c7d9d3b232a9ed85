/** Clojure names that PTC-Lisp lacks, with what to write instead. */
const LEFT_OUT: readonly (readonly [names: string, advice: string])[] = [
  ["try catch finally", "check values first; a tool reports failure as {:status :error}"],
  ["throw ex-info ex-data ex-message Exception.", "end with (fail value)"],
  [
    "atom swap! reset! deref ref agent volatile! vswap! vreset! set! binding with-redefs while",
    "carry changing state through loop and recur, or reduce",
  ],
  ["transient persistent! conj! assoc! dissoc!", "use conj, assoc and dissoc, which are fast"],
  ["defmacro macroexpand eval load-string", "write a function"],
  [
    "read-string bigdec Integer. Long. Double.",
    "use parse-long, parse-double or json/parse-string",
  ],
  ["trampoline", "use loop and recur"],
  ["list? list*", "lists are vectors, so use sequential? or cons"],
  ["symbol", "use keyword or str"],
  ["eduction halt-when", "use into or transduce, with take-while"],
  ["subseq rsubseq", "use filter or drop-while, as every map and set is sorted"],
  ["re-matcher re-groups", "use re-find or re-seq, which give the groups"],
  ["StringBuilder. with-out-str prn-str println-str", "build the text with str or str/join"],
  [".size .get .containsKey", "use count, get or contains?"],
  [".intValue .longValue .doubleValue", "use int, long or double"],
  [
    "defmulti defmethod defprotocol defrecord deftype reify proxy extend-type extend-protocol",
    "use maps, and dispatch with case or cond",
  ],
  ["lazy-seq lazy-cat", "build a vector with loop, or use iterate with take"],
  ["future promise deliver delay force", "run calls side by side with pmap or pcalls"],
  ["slurp spit read-line with-open", "call a granted tool"],
  ["rand rand-int rand-nth shuffle random-uuid", "programs are deterministic, so pick by index"],
  ["meta with-meta vary-meta", "keep the facts in a map; export-meta describes exports"],
  ["instance? class", "use type, or a predicate such as string? or map?"],
  ["new . ..", "write (Class. args), (Class/member args) or (.method value args)"],
  ["doto", "values do not change, so thread them with ->"],
  ["printf pprint", "use println, with format if needed"],
  ["use", "write qualified names, such as str/join"],
  ["data", "name one entry, as in data/input"],
];

/** What to write instead of `name`, if it is a name that was left out on purpose. */
export function leftOutAdvice(name: string): string | undefined {
  return LEFT_OUT.find(([names]) => names.split(" ").includes(name))?.[1];
}
