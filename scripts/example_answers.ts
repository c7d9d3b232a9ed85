/** What the replayed models of the examples say. These answers are scripted, not a model's own. */

/** A reply in words, or one `run_ptc_lisp` call. */
export type Answer = { readonly text: string } | { readonly program: string };

/** A folder of `fixtures/examples`, its replaying host document, and each manifest's answers. */
export interface Example {
  readonly folder: string;
  readonly host: string;
  readonly answers: Readonly<Record<string, readonly Answer[]>>;
}

const REVENUE = `(defn ok [r] (if (= :ok (:status r)) (:value r) (fail r)))

(defn revenue [file]
  (->> (:content (ok (tool/files.read {"path" file})))
       str/split-lines
       (remove str/blank?)
       rest
       (map #(let [[_ quantity price] (str/split % #",")]
               (* (json/parse-string quantity) (json/parse-string price))))
       (reduce +)))

(let [listing (:content (ok (tool/files.list {"path" "."})))
      shops (for [[_ shop] (re-seq #"(?m)^\\[FILE\\] (.+)\\.csv$" listing)]
              {:name shop :revenue (revenue (str shop ".csv"))})]
  (return {:shops (sort-by :name shops)
           :total (sum-by :revenue shops)
           :best (:name (last (sort-by :revenue shops)))}))`;

/** The file agent's first program misspells a function, and its second corrects that. */
export const FILE_AGENT_ANSWERS: readonly Answer[] = [
  { program: REVENUE.replace("str/split-lines", "str/splitlines") },
  { program: REVENUE },
];

const OPEN_ITEMS = `(return {:open (->> (tutorial.files/lines "todo.txt")
                    (filter #(str/starts-with? % "[ ]"))
                    (map #(str/trim (subs % 3))))})`;

const WARMEST = `(return (->> rooms
             (sort-by (fn [[_ readings]] (avg-by :celsius readings)))
             last
             first))`;

export const EXAMPLES: readonly Example[] = [
  { folder: "file-agent", host: "ptc-host.json", answers: { "ptc.json": FILE_AGENT_ANSWERS } },
  { folder: "llm-replay", host: "ptc-host.json", answers: { "ptc.json": [{ text: "negative" }] } },
  {
    folder: "kernel-tutorial",
    host: "ptc-host.replay.json",
    answers: {
      "02-deepseek-extract/ptc.json": [{ text: "Porto" }],
      "03-file-agent/ptc.json": [{ program: OPEN_ITEMS }],
      "04-multi-turn-agent/ptc.json": [
        { program: "(def rooms (group-by :room data/readings))\n(update-vals rooms count)" },
        { program: WARMEST },
      ],
    },
  },
];
