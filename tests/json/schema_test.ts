import assert from "node:assert/strict";
import { Validator } from "@cfworker/json-schema";
import * as fc from "fast-check";
import { parseJson } from "../../lib/json/mod.ts";
import {
  compileContract,
  compileSchema,
  describeViolation,
  SchemaError,
} from "../../lib/json/schema/mod.ts";
import { matchesPattern } from "../../lib/lisp/regex/mod.ts";

const json = (value: unknown) =>
  parseJson(typeof value === "string" ? value : JSON.stringify(value));
const report = (schema: unknown, value: unknown) =>
  compileSchema(json(schema), matchesPattern)(json(value)).map(describeViolation);

Deno.test("each keyword accepts and refuses what the standard says", () => {
  const cases: [unknown, string[], string[]][] = [
    [{ type: "integer" }, ["1", "1.0", "123456789012345678901234567890"], ["1.5", '"1"']],
    ['{"maximum":9007199254740992}', ["9007199254740992", '"x"'], ["9007199254740993"]],
    [{ enum: [1, { a: [2] }] }, ["1.0", '{"a":[2.0]}'], ['"1"', '{"a":[]}']],
    [{ multipleOf: 0.01 }, ["0.07", "19.99", "3"], ["0.075"]],
    [{ minimum: 0, exclusiveMinimum: true }, ["1"], ["0"]],
    [{ maxLength: 1 }, ['"😀"'], ['"ab"']],
    [{ uniqueItems: true }, ['[1,"1",[1]]'], ["[1,1.0]", '[{"a":1,"b":2},{"b":2,"a":1}]']],
    [{ type: "string", nullable: true }, ["null"], ["1"]],
    [{ type: "string", pattern: null, enum: null, maxLength: null }, ['"a"'], ["1"]],
    [{ items: [{ type: "string" }], additionalItems: false }, ['["a"]'], ['["a",1]', "[1]"]],
    [{ required: ["__proto__"] }, ['{"__proto__":1}'], ["{}"]],
    [{ properties: {}, additionalProperties: false }, ["{}"], ['{"constructor":1}']],
    [{ dependencies: { a: ["b"], c: { required: ["d"] } } }, ['{"a":1,"b":1}'], [
      '{"a":1}',
      '{"c":1}',
    ]],
    [{ pattern: "^\\p{L}+$" }, ['"é"'], ['"é1"']],
    [{ format: "date-time" }, ['"2024-02-29T10:00:00Z"', '"2024-01-01T10:00:00"'], [
      '"2023-02-29T10:00:00Z"',
      '"soon"',
    ]],
    [{ format: "unheard-of" }, ['"x"'], []],
    [{ $defs: { "a/b c": { type: "null" } }, $ref: "#/$defs/a~1b%20c" }, ["null"], ["1"]],
    [{ $defs: { a: { $anchor: "n", type: "null" } }, items: { $ref: "#n" } }, ["[null]"], ["[1]"]],
    [{ anyOf: [{ properties: { a: true } }], unevaluatedProperties: false }, ['{"a":1}'], [
      '{"b":1}',
    ]],
    [{ prefixItems: [true], unevaluatedItems: false }, ["[1]"], ["[1,2]"]],
  ];
  for (const [schema, good, bad] of cases) {
    for (const text of [...good, ...bad]) {
      assert.equal(
        !report(schema, text).length,
        good.includes(text),
        `${JSON.stringify(schema)} ${text}`,
      );
    }
  }
});

Deno.test("verdicts agree with an independent validator on random schemas", () => {
  const key = fc.constantFrom("a", "b", "c");
  const small = fc.integer({ min: 0, max: 3 });
  const { value } = fc.letrec((tie) => ({
    value: fc.oneof(
      { maxDepth: 2 },
      fc.constantFrom(null, true, 0, 1, 2, 2.5, "", "a", "bb"),
      fc.array(tie("value"), { minLength: 1, maxLength: 3 }),
      fc.dictionary(key, tie("value")),
    ),
  }));
  const { schema } = fc.letrec((tie) => {
    const [one, many] = [tie("schema"), fc.array(tie("schema"), { minLength: 1, maxLength: 3 })];
    const keywords = {
      type: fc.subarray(["null", "integer", "number", "string", "array", "object"], {
        minLength: 1,
      }),
      const: fc.constantFrom(1, "a", null),
      minimum: small,
      exclusiveMaximum: small,
      minLength: small,
      maxItems: small,
      minProperties: small,
      pattern: fc.constant("^a"),
      required: fc.uniqueArray(key),
      properties: fc.dictionary(key, one),
      patternProperties: fc.dictionary(key, one),
      dependentSchemas: fc.dictionary(key, one),
      ...Object.fromEntries(
        ["additionalProperties", "propertyNames", "items", "contains", "not", "if", "then", "else"]
          .map((name) => [name, one]),
      ),
      ...Object.fromEntries(["allOf", "anyOf", "oneOf", "prefixItems"].map((name) => [name, many])),
    };
    const entry = fc.oneof(
      ...Object.entries(keywords).map(([name, of]) =>
        fc.tuple(fc.constant(name), of as fc.Arbitrary<unknown>)
      ),
    );
    return {
      schema: fc.oneof({ maxDepth: 3 }, fc.boolean(), {
        weight: 5,
        arbitrary: fc.array(entry, { maxLength: 3 }).map(Object.fromEntries),
      }),
    };
  });
  fc.assert(
    fc.property(schema, fc.array(value, { minLength: 5 }), (schema, values) => {
      const oracle = new Validator(JSON.parse(JSON.stringify(schema)), "2020-12");
      const validate = compileSchema(json(schema), matchesPattern);
      for (const text of values.map((value) => JSON.stringify(value))) {
        assert.equal(
          !validate(parseJson(text)).length,
          oracle.validate(JSON.parse(text)).valid,
          text,
        );
      }
    }),
    { seed: 2, numRuns: 1000 },
  );
});

Deno.test("violations name declared paths and bounds, and nothing that was submitted", () => {
  const schema = {
    required: ["id"],
    additionalProperties: false,
    properties: {
      tags: { items: { enum: ["literal"] } },
      size: { anyOf: [{ type: "integer", maximum: 5 }, { type: "null" }] },
      extra: { additionalProperties: { type: ["string", "null"] } },
    },
  };
  assert.deepEqual(
    report(schema, { tags: ["canary"], size: 77, extra: { canary: 1 }, canary: 1 }),
    [
      'the value is missing "id"',
      "/tags/0 must satisfy enum",
      "/size must satisfy maximum 5",
      "/extra/* must have type string or null",
      'the value has 1 undeclared key; allowed: "tags", "size", "extra"',
    ],
  );
  assert.equal(report({ items: false }, Array(1000).fill(0)).length, 8);
});

Deno.test("an unreadable pattern refuses an application's schema, and never a server's value", () => {
  const pattern = "^(?P<python>a)$";
  const byServer = (schema: unknown, value: unknown) =>
    compileSchema(json(schema), matchesPattern, "server")(json(value)).map((one) => one.keyword);
  const cases = [
    [{ pattern }, '"b"'],
    [{ not: { pattern } }, '"b"'],
    [{ oneOf: [{ pattern }, { const: "b" }] }, '"b"'],
    [{ patternProperties: { [pattern]: false } }, { b: 1 }],
  ];
  for (const [schema, value] of cases) {
    assert.throws(() => report(schema, value), SchemaError);
    assert.deepEqual(byServer(schema, value), []);
  }
  assert.deepEqual(byServer({ pattern, minLength: 2 }, '"b"'), ["minLength"]);
});

Deno.test("cycles, exponential references and catastrophic patterns end in a refusal", () => {
  assert.match(report({ $ref: "#" }, 1)[0], /too deeply nested/);
  assert.match(report({ not: { $ref: "#" } }, 1)[0], /too deeply nested/);
  for (const keyword of ["allOf", "anyOf"]) {
    const next = (i: number) => ({ $ref: `#/$defs/${i + 1}` });
    const chain = Array.from({ length: 80 }, (_, i) => ({ [keyword]: [next(i), next(i)] }));
    const $defs = { ...[...chain, { type: "string" }] };
    assert.deepEqual(report({ $defs, ...next(-1) }, '"a"'), []);
    assert.notDeepEqual(report({ $defs, ...next(-1) }, 1), []);
    assert.notDeepEqual(report({ $defs, ...next(-1), unevaluatedProperties: false }, { a: 1 }), []);
  }
  assert.equal(report({ pattern: "^(a+)+$" }, `"${"a".repeat(200)}!"`).length, 1);
});

Deno.test("a recursive union over a deep value is checked without doubling at each level", () => {
  const branch = (tag: string) => ({ properties: { next: { $ref: "#" }, tag: { const: tag } } });
  const nest = (depth: number, tag: string): object =>
    depth ? { next: nest(depth - 1, tag), tag: "b" } : { tag };
  assert.deepEqual(report({ oneOf: [branch("a"), branch("b")] }, nest(100, "a")), []);
  assert.equal(report({ oneOf: [branch("a"), branch("b")] }, nest(100, "c")).length, 1);
});

Deno.test("a reference that leaves the schema, or a malformed keyword, is refused", () => {
  for (
    const schema of [
      { $ref: "https://schemas.invalid/a" },
      { $ref: "#/nowhere" },
      { type: "text" },
      { minimum: "1" },
    ]
  ) {
    assert.throws(() => report(schema, 1), SchemaError);
  }
});

const object = (properties: object, more = {}) => ({ type: "object", properties, ...more });

Deno.test("a contract's objects are closed, and a tagged union reports its own branch", () => {
  const branch = (tag: string, field: object) =>
    object({ kind: { type: "string", const: tag }, field }, { required: ["kind"] });
  const validate = compileContract(
    json({
      oneOf: [branch("hash", { type: "string", format: "sha256" }), branch("map", object({}))],
    }),
  );
  const check = (value: object) => validate(json(value)).map(describeViolation);
  assert.deepEqual(check({ kind: "hash", field: `sha256:${"0".repeat(64)}` }), []);
  assert.deepEqual(check({ kind: "hash", field: "canary" }), ["/field must have format sha256"]);
  assert.deepEqual(check({ kind: "map", field: { canary: 1 } }), ["/field has 1 undeclared key"]);
  assert.deepEqual(check({ kind: "canary" }), ["the value must satisfy oneOf"]);
});

Deno.test("a contract outside the profile is refused at the offending node", () => {
  const cases: [object, string][] = [
    [{ type: "intger" }, "/type"],
    [{ type: ["string", "null"] }, "/type"],
    [{ enum: ["a"] }, ""],
    [{ type: "string", pattern: "a" }, "/pattern"],
    [{ type: "string", format: "uri" }, "/format"],
    [{ $ref: "#" }, "/$ref"],
    [{ type: "number", exclusiveMinimum: 0 }, "/exclusiveMinimum"],
    [{ type: "number", minimum: 2, maximum: 1 }, "/minimum"],
    [object({}, { required: ["a"] }), "/required/0"],
  ];
  for (const [field, path] of cases) {
    assert.throws(
      () => compileContract(json(object({ field }))),
      (error: SchemaError) => error.message.endsWith(` at /properties/field${path}`),
    );
  }
  assert.throws(
    () => compileContract(json({ oneOf: [object({}), object({})] })),
    /its own "const"/,
  );
});
