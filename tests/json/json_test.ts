import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import * as fc from "fast-check";
import {
  canonicalJson,
  domainDigest,
  float,
  integer,
  JsonError,
  lineColumn,
  locate,
  nearest,
  parseJson,
  parseWhileScanned,
  scanAfterSending,
  stringifyJson,
  WholeFloat,
} from "../../lib/json/mod.ts";

const { json } = fc.letrec((tie) => ({
  json: fc.oneof(
    { maxDepth: 4 },
    fc.constantFrom(null, true, false),
    fc.string({ unit: "binary" }),
    fc.string({ unit: fc.constantFrom('"', "\\", ":", "1.0", "{", "]") }),
    fc.string({ unit: fc.constantFrom("plain text ", '"', "\\", "é"), size: "medium" }),
    fc.bigInt({ min: -(10n ** 30n), max: 10n ** 30n }).map(integer),
    fc.integer(),
    fc.integer().map(float),
    fc.double({ noNaN: true, noDefaultInfinity: true }).map(float),
    fc.array(tie("json")),
    fc.array(fc.tuple(fc.oneof(fc.string(), fc.constantFrom("__proto__", "1")), tie("json")))
      .map(Object.fromEntries),
  ),
}));

function fault(text, options) {
  try {
    parseJson(text, options);
  } catch (error) {
    assert(error instanceof JsonError, error);
    return error;
  }
  assert.fail(`${text} parsed`);
}

Deno.test("every value survives both encodings", () => {
  fc.assert(
    fc.property(json, (value) => {
      assert.deepEqual(parseJson(stringifyJson(value)), value);
      assert.deepEqual(parseJson(canonicalJson(value)), value);
    }),
    { seed: 1, numRuns: 400 },
  );
});

Deno.test("a scan by the sending thread changes no result, and hides no fault", () => {
  const outcome = (parse) => {
    try {
      return parse();
    } catch ({ reason, offset }) {
      return { reason, offset };
    }
  };
  const ending = fc.constantFrom("", ',{"a":1,"a":2}', ",1e999", `,${"[".repeat(600)}`, ",");
  let spared = 0;
  fc.assert(
    fc.property(json, ending, (value, ending) => {
      const text = `["${"é😀\\\\".repeat(15_000)}",${stringifyJson(value)}${ending}]`;
      const shared = scanAfterSending(new TextEncoder().encode(text), (it) => it);
      if (shared[0] !== -1) spared++;
      const expected = outcome(() => parseJson(text));
      assert.deepEqual(outcome(() => parseWhileScanned(text, shared)), expected);
      if (ending === "") assert.deepEqual(expected[1], value);
      else assert(expected.offset >= text.length - ending.length - 1);
    }),
    { seed: 2, numRuns: 150 },
  );
  assert(spared > 20);
});

Deno.test("a repeated key is found in an object of any width and depth, and nowhere else", () => {
  const name = fc.constantFrom("", "a", "b", "ab", "axbcd", "aybcd", "é", "{", "x".repeat(60));
  const { text } = fc.letrec((tie) => ({
    text: fc.oneof(
      { maxDepth: 3 },
      fc.constant({ text: '"a"', repeats: false }),
      fc.tuple(
        fc.array(fc.tuple(name, tie("text")), { maxLength: 3 }),
        fc.constantFrom(0, 0, 39, 1100),
        fc.constantFrom(0, 1, 30),
      ).map(([entries, width, depth]) => {
        const members = entries.map(([key, { text }]) => `"${key}" : ${text}`);
        members.splice(1, 0, ...Array.from({ length: width }, (_, i) => `"${i}":{}`));
        return {
          text: `${'[{"a":'.repeat(depth)}{${members}}${"}]".repeat(depth)}`,
          repeats: new Map(entries).size < entries.length || entries.some(([, it]) => it.repeats),
        };
      }),
    ),
  }));
  fc.assert(
    fc.property(text, ({ text, repeats }) => {
      const padded = text.padEnd(100_000);
      const shared = scanAfterSending(new TextEncoder().encode(padded), (it) => it);
      for (const parse of [() => parseJson(text), () => parseWhileScanned(padded, shared)]) {
        if (repeats) assert.throws(parse, { reason: "duplicate_key" });
        else assert.deepEqual(parse(), JSON.parse(text));
      }
    }),
    { seed: 3, numRuns: 400 },
  );
});

Deno.test("a float that rounds to a whole number stays a float, however close it is", () => {
  const digits = (unit) =>
    fc.string({ unit: fc.constantFrom(...unit), maxLength: 18, size: "max" });
  const whole = fc.bigInt({ min: -1n, max: 17n }).map((n) => n < 0n ? 0n : 9n * 10n ** n);
  const run = fc.oneof(digits("0"), digits("9"));
  fc.assert(
    fc.property(fc.constantFrom("", "-"), whole, run, digits("0189"), (sign, whole, run, rest) => {
      const text = `${sign}${whole}.${run + rest || "0"}`;
      assert.deepEqual(parseJson(`["é",${text}]`), ["é", float(Number(text))]);
    }),
    { seed: 4, numRuns: 3000 },
  );
});

Deno.test("numbers keep their kind and every digit", () => {
  assert.deepEqual(parseJson("[1.0,1e2,-0,-0.0,9007199254740993,1e20,2.50,0.99999999999999999]"), [
    new WholeFloat(1),
    new WholeFloat(100),
    0,
    new WholeFloat(-0),
    9007199254740993n,
    1e20,
    2.5,
    new WholeFloat(1),
  ]);
  assert.equal(fault("1e999").reason, "number");
  for (const text of ["01.0", "1.e2", "-", "1.0.0", "1e2e2", "[1.0 2.0]"]) fault(text);
});

Deno.test("a key with an escape is not mistaken for one with a backslash", () => {
  const records = [{ a: 1, "\\": 2 }, { a: 1, "\n": [2n ** 70n] }, { a: 1, "\t": 2, "\\": 3 }];
  assert.deepEqual(parseJson(stringifyJson(records)), records);
});

Deno.test("a fault has a reason and a place", () => {
  const duplicate = fault('{"a":[{"b":1,"\\u0062":2}]}');
  assert.deepEqual([duplicate.reason, duplicate.offset, duplicate.path], [
    "duplicate_key",
    13,
    ["a", 0],
  ]);
  assert.equal(fault("[1, ]").reason, "trailing_comma");
  assert.equal(fault("[1] // one").reason, "comment");
  assert.equal(fault("[[[1]]]", { maxDepth: 2 }).reason, "depth");
  assert.equal(fault("[".repeat(1e6)).reason, "depth");
  assert.deepEqual(lineColumn('{\r\n "é😀" 1}', fault('{\r\n "é😀" 1}').offset), {
    line: 2,
    column: 7,
  });
});

Deno.test("comments and trailing commas are allowed only on request", () => {
  const text = '// top\n{"a": [1, /* "x": */ 2,], "//": "/*", // end\n}';
  assert.deepEqual(parseJson(text, { comments: true }), { a: [1, 2], "//": "/*" });
  for (const bad of ["[,]", "[1,,]", "1 /*", '{"a":1,"a":2,}']) fault(bad, { comments: true });
});

Deno.test("a path leads to its key, or to the nearest ancestor", () => {
  const text = '{"x": {"b": 0}, "a": [5, {"b": 1}]}';
  assert.equal(locate(text, ["a", 1, "b"]), text.lastIndexOf('"b"'));
  assert.equal(locate(text, ["a", 0]), text.indexOf("5"));
  assert.equal(locate(text, ["x", "missing"]), 1);
});

Deno.test("a digest frames the tagged tree, with keys in byte order", async () => {
  const payload = '["object",[["\uffff",["integer","1"]],["😀",["float64","3ff0000000000000"]]]]';
  const length = new Uint8Array(8).fill(new TextEncoder().encode(payload).length, 7);
  const expected = createHash("sha256").update("d\0").update(length).update(payload).digest("hex");
  assert.equal(await domainDigest("d", { "😀": float(1), "\uffff": 1 }), `sha256:${expected}`);
});

Deno.test("keys with half a surrogate pair have one canonical order too", () => {
  const keys = ["\ud83d\uffff", "😀", "\ue000"];
  const texts = keys.flatMap((_, i) => {
    const order = [...keys.slice(i), ...keys.slice(0, i)];
    return [order, order.toReversed()].map((it) =>
      canonicalJson(Object.fromEntries(it.map((key) => [key, 1])))
    );
  });
  assert.equal(new Set(texts).size, 1);
});

Deno.test("only a close name is suggested", () => {
  assert.equal(nearest("fitler", ["map", "filter", "filterv"]), "filter");
  assert.equal(nearest("zebra", ["map", "filter"]), undefined);
});
