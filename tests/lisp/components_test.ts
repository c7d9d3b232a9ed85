import assert from "node:assert/strict";
import { BundleError, compileBundle } from "../../lib/lisp/mod.ts";
import { evaluate, LIMITS, show } from "./run.ts";

const bundle = compileBundle([
  {
    id: "app",
    dependencies: ["docs"],
    source: `(ns app (:require [docs :as d]))
      (defn run [input] (return (d/search (:q input) d/limit)))
      (defn twice {:signature "(n :int) -> {total_count :int}"} [n]
        (if (neg? n) (return {:total-count "none"}) {:total-count (double n)}))
      (defn- double [n] (* 2 n))`,
  },
  {
    id: "docs",
    source: `(ns docs "Documents." {:visibility :discoverable})
      (def limit "How many." {:type ":int"} (add 4 6))
      (defn- add [a b] (+ a b))
      (defn- fetch [args] (tool/db.find args))
      (defn search "Finds documents." {:signature "(q :string, n :int?) -> [:string]" :effect :read}
        [q n] (fetch {:q q :n n}))`,
  },
]);

Deno.test("exports list their contract, visibility and transitive tools", () => {
  assert.deepEqual(bundle.exports.map((e) => e.ref), [
    "app/run",
    "app/twice",
    "docs/limit",
    "docs/search",
  ]);
  assert.partialDeepStrictEqual(bundle.find("app/run"), {
    tools: ["db.find"],
    reachedEffects: ["read"],
  });
  assert.partialDeepStrictEqual(bundle.find("docs/search"), {
    call: "(docs/search q n)",
    doc: "Finds documents.",
    visibility: "discoverable",
    effect: "read",
  });
  assert.deepEqual(bundle.find("app/twice")!.tools, []);
});

Deno.test("one bundle serves concurrent calls, and tool calls name their origin", async () => {
  const outcomes = await Promise.all(["a", "b"].map((q) =>
    bundle.call("app/run", [{ q }], {
      limits: LIMITS,
      callTool: ({ origin }) => Promise.resolve([q, origin!]),
    })
  ));
  assert.partialDeepStrictEqual(outcomes, [
    { status: "returned", value: ["a", "docs/fetch"] },
    { status: "returned", value: ["b", "docs/fetch"] },
  ]);
});

Deno.test("contracts check arguments, results and returned values", async () => {
  assert.equal(await show("(map app/twice [2])", {}, bundle), "[{:total-count 4}]");
  for (
    const [source, message] of [
      ['(map app/twice ["2"])', /input .*n must be :int, got string/],
      ["(app/twice -1)", /output .*result.total_count must be :int/],
      ['(docs/search "q" nil)', /result\[1\] must be :string/],
    ] as const
  ) {
    const outcome = await evaluate(source, { callTool: () => ["a", 1] }, bundle);
    assert.equal(outcome.status, "error");
    assert.equal(outcome.error.kind, "prelude_contract_error");
    assert.match(outcome.error.message, message);
  }
});

Deno.test("programs can discover exports but not call helpers", async () => {
  const source = `(doc docs/search) (source docs/fetch)
    [(dir) (dir docs) (apropos "finds doc") (:effect (export-meta "docs/search"))]`;
  assert.equal(
    await show(source, {}, bundle),
    '[["app" "docs"] ["docs/limit" "docs/search"] ["docs/search"] :unknown]',
  );
  const { prints } = await evaluate(source, {}, bundle);
  assert.match(prints[0], /q :string[^]*Finds documents/);
  assert.equal(prints[1], "(defn- fetch [args] (tool/db.find args))");
  assert.equal(await show("(docs/fetch {})", {}, bundle), "error unbound_var");
});

for (
  const [source, code, message] of [
    ["(ns a) (defn f [", "syntax_invalid", /never closed/],
    ["(ns a) (defn f [x] y)", "undefined_variable", /y is not defined/],
    ["(ns a) (defn f [] (b/g))", "unknown_namespace", /add "b" to this component's dependencies/],
    ["(ns a) (defn f [] 1) (def f 2)", "duplicate_definition", /a\/f is defined twice/],
    ["(ns b)", "duplicate_definition", /namespace b/],
    ["(defn f [] 1)", "compile_failed", /must start with \(ns/],
    ['(ns a) (defn f {:signature "(x :list) -> :int"} [x] x)', "compile_failed", /found :list/],
    ['(ns a) (defn f {:signature "() -> :int"} [x] x)', "compile_failed", /0 parameters/],
    ['(ns a) (def c {:type ":int"} "1")', "compile_failed", /must be :int/],
    ["(ns a) (defn f {:effect :pure} [] 1)", "compile_failed", /:read :write/],
    ["(ns a) (def c (tool/t))", "compile_failed", /not granted/],
    ["(ns a) (def c (vec (range 1e9)))", "bundle_limit_exceeded", /heap limit/],
  ] as const
) {
  Deno.test(`${source} is refused as ${code}`, () => {
    const components = [{ id: "b", source: "(ns b) (defn g [] 1)" }, { id: "a", source }];
    assert.throws(() => compileBundle(components), (error) => {
      assert.ok(error instanceof BundleError);
      assert.deepEqual([error.code, error.componentId, error.error.location?.source], [
        code,
        "a",
        "a",
      ]);
      assert.match(error.message, message);
      return true;
    });
  });
}

Deno.test("a dependency cycle is refused", () => {
  const cycle = [["a", "b"], ["b", "a"]].map(([id, other]) => (
    { id, source: `(ns ${id})`, dependencies: [other] }
  ));
  assert.throws(() => compileBundle(cycle), { code: "bundle_invalid", message: /a -> b -> a/ });
});

Deno.test("a memoized constant keeps nothing from one evaluation for the next", async () => {
  const cached = compileBundle([{
    id: "c",
    source: "(ns c) (def fetch (memoize #(tool/t {:id %})))",
  }]);
  let calls = 0;
  const options = { callTool: () => ++calls };
  assert.equal(await show("(mapv c/fetch [7 7])", options, cached), "[1 1]");
  assert.equal(await show("(mapv c/fetch [7 7])", options, cached), "[2 2]");
});
