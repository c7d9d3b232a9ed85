import assert from "node:assert/strict";
import { sha256Hex } from "../../lib/json/mod.ts";
import { schemaShape, valueShape } from "../../lib/kernel/prompt/shape.ts";
import { LIBRARIES } from "../../lib/preludes/mod.ts";
import { agent, workflow } from "./support.ts";

const facade = {
  tools: true,
  missions: { default: { components: [{ id: "shop", path: "shop.clj" }], data: { rate: 0.25 } } },
  files: {
    "shop.clj": `(ns shop)
      (defn stock "Items in stock." {:signature "(key :string) -> :int"} [key]
        (:n (:value (tool/store.get {:key key}))))
      (defn- save [] (tool/store.put {}))
      (defn order [] (save))
      (defn quiet {:visibility :discoverable} [] 1)`,
  },
};

async function api(options) {
  const { requests } = await agent("run", {}, ["(return 1)"], options);
  return requests[0].system.split("Available API\n")[1];
}

Deno.test("the prompt lists each visible tool with its shapes, effect and descriptions", async () => {
  const text = await api({ tools: true });
  assert.ok(
    text.endsWith(
      '(tool/store.get {"key" :string(maxLength 8)}) -> {"n" :int} [read]\n' +
        "  Reads one entry.\n  key: Its name.\n(tool/store.put :map) [write]",
    ),
    text,
  );
});

Deno.test("the prompt's own way to unwrap a call works", async () => {
  const unwrap = /\(defn ok .*/.exec(await api({ tools: true }))[0];
  const read = (key) => `${unwrap} (return (:n (ok (tool/store.get {"key" "${key}"}))))`;
  assert.equal((await agent("run-value", {}, [read("b"), read("a")], { tools: true })).value, 1);
});

Deno.test("visible functions hide the tools behind them", async () => {
  assert.equal(
    await api(facade),
    "(shop/order) [write]\n(shop/stock key) : (key :string) -> :int [read]\n  Items in stock.\n" +
      "data/rate :float",
  );
});

Deno.test("an empty mission says so", async () => {
  assert.match(await api({}), /no functions, tools or data/);
});

Deno.test("the inventory holds what is visible, and the limits", async () => {
  const inventory = JSON.parse(
    (await workflow(`(kernel/mission-inventory "default")`, [], facade)).value,
  );
  assert.equal(inventory.schema_version, 3);
  assert.deepEqual(inventory.exports[1], {
    ref: "shop/stock",
    kind: "function",
    call: "(shop/stock key)",
    doc: "Items in stock.",
    effect: "read",
    contract: "(key :string) -> :int",
  });
  assert.deepEqual(inventory.capabilities.map(({ name }) => name), ["store.get", "store.put"]);
  assert.deepEqual(inventory.capabilities[0].input_schema.required, ["key"]);
  assert.deepEqual(inventory.data.map(({ form, contract }) => [form, contract]), [[
    "data/rate",
    ":float",
  ]]);
  assert.equal(inventory.limits.mission_capability_calls, 256);
});

Deno.test("a replaced prompt sees each turn, and a broken one fails the workflow", async () => {
  const base = await sha256Hex(LIBRARIES.find(({ id }) => id === "agent.prompt").source);
  async function withPrompt(render, transition) {
    const source = `(ns agent.prompt) (defn initial-state [cfg] {:seen "start"})
      (defn render [state] ${render}) (defn transition [state event] ${transition})`;
    const override = {
      mission: null,
      componentId: "agent.prompt",
      baseSourceHash: `sha256:${base}`,
      sourceHash: `sha256:${await sha256Hex(source)}`,
      source,
      provenance: null,
    };
    return agent("run-outcome", {}, ["1", "(return 1)"], { override });
  }
  const { requests } = await withPrompt("(:seen state)", "{:seen (name (:type event))}");
  assert.deepEqual(requests.map(({ system }) => system), ["start", "intermediate-result"]);
  for (const parts of [["nil", "state"], ['"text"', "nil"]]) {
    assert.equal((await withPrompt(...parts)).stopped.failure_kind, "invalid-prompt");
  }
});

const object = (properties, required = Object.keys(properties)) => ({
  type: "object",
  properties,
  required,
});
const string = { type: "string" };

Deno.test("shapes cover unions, references, composition, tuples and dictionaries", () => {
  const node = object({
    name: string,
    children: { type: "array", items: { $ref: "#/$defs/node" } },
  });
  for (
    const [schema, expected] of [
      [true, ":any"],
      [object({ b: string, a: string }, ["a"]), '{"a" :string, "b"? :string}'],
      [{ type: ["string", "null"] }, "(:string | nil)"],
      [{ anyOf: [{ type: "integer", minimum: 1 }, { type: "null" }] }, "(:int(minimum 1) | nil)"],
      [{ type: "string", enum: ["a", "b"] }, '("a" | "b")'],
      [{ type: "integer", default: 5, maximum: Number.MAX_SAFE_INTEGER }, ":int(default 5)"],
      [{ $ref: "#/$defs/node", $defs: { node } }, '{"name" :string, "children" [:map]}'],
      [
        { ...object({ a: { $ref: "#/$defs/s" }, b: { $ref: "#/$defs/s" } }), $defs: { s: string } },
        '{"a" :string, "b" :string}',
      ],
      [{ $ref: "https://example.com/schema" }, ":any"],
      [{ allOf: [object({ a: string }), object({ b: string })] }, '{"b" :string, "a" :string}'],
      [
        { oneOf: [object({ k: { const: 1 } }), object({ k: { const: 2 } })] },
        '({"k" 1} | {"k" 2})',
      ],
      [{ type: "array", prefixItems: [string, { type: "number" }] }, "[:string, :float]"],
      [{ type: "object", additionalProperties: string }, "{:string :string}"],
      [{ anyOf: [{ $ref: "#" }, string] }, "(:any | :string)"],
    ]
  ) assert.equal(schemaShape(schema), expected);
});

Deno.test("a schema that expands without bound gives a short shape with its top level", () => {
  const $defs = { d40: string };
  for (let i = 0; i < 40; i++) {
    const next = { $ref: `#/$defs/d${i + 1}` };
    $defs[`d${i}`] = object(
      Object.fromEntries([..."abcdefgh"].map((key) => [key, { anyOf: [next, next] }])),
    );
  }
  const text = schemaShape({ $ref: "#/$defs/d0", $defs });
  assert.ok(text.length <= 2000);
  assert.match(text, /^\{"a" .*"h" .*\}$/);
});

Deno.test("data is shown by type and record key, never by value or dictionary key", () => {
  const rows = [{ id: "T-1", price: 2, note: null }, { id: "T-2", price: 2.5 }];
  assert.equal(valueShape(rows), '[{"id" :string, "price" :float, "note"? nil}]');
  assert.equal(valueShape({ "ada@example.com": { age: 36 } }), '{:string {"age" :int}}');
  assert.equal(valueShape([]), "[:any]");
});
