/** The keywords that look inside arrays and objects. */

import { isJsonObject, type Json } from "../value.ts";
import { identity } from "./scalar.ts";
import { boundTests, every, type SchemaNode, type Seen, type Test } from "./walk.ts";

function itemsTest(prefix: readonly Test[], rest: Test | undefined): Test {
  return (value, walk, seen) => {
    if (!Array.isArray(value)) return true;
    let ok = true;
    const end = rest ? value.length : Math.min(value.length, prefix.length);
    for (let i = 0; i < end; i++) {
      seen?.add(i);
      if (walk.enter(i, i < prefix.length ? prefix[i] : rest!, value[i])) continue;
      if (walk.done) return false;
      ok = false;
    }
    return ok;
  };
}

function containsTest(node: SchemaNode, test: Test): Test {
  const min = Number(node.number("minContains") ?? 1);
  const max = Number(node.number("maxContains") ?? Infinity);
  return (value, walk, seen) => {
    if (!Array.isArray(value)) return true;
    let count = 0;
    value.forEach((item, i) => {
      if (!walk.attempt(test, item)) return;
      count++;
      seen?.add(i);
    });
    if (count < min) return walk.fail("minContains", { bound: min });
    return count <= max || walk.fail("maxContains", { bound: max });
  };
}

/** The tests of one schema's array keywords. */
export function arrayTests(node: SchemaNode): Test[] {
  const length = (value: Json) => Array.isArray(value) ? value.length : undefined;
  const tests = boundTests(node, ["minItems", "maxItems"], length);
  const draft7Tuple = Array.isArray(node.schema.items);
  const prefix = node.children(draft7Tuple ? "items" : "prefixItems").map(([, test]) => test);
  const rest = node.child(draft7Tuple ? "additionalItems" : "items");
  if (prefix.length || rest) tests.push(itemsTest(prefix, rest));
  const contains = node.child("contains");
  if (contains) tests.push(containsTest(node, contains));
  if (node.schema.uniqueItems === true) {
    tests.push((value, walk) =>
      !Array.isArray(value) || new Set(value.map(identity)).size === value.length ||
      walk.fail("uniqueItems")
    );
  }
  return tests;
}

function requiredTest(names: readonly string[]): Test {
  return (value, walk) => {
    if (!isJsonObject(value)) return true;
    for (const name of names) {
      if (Object.hasOwn(value, name)) continue;
      return walk.fail("required", { missing: names.filter((key) => !Object.hasOwn(value, key)) });
    }
    return true;
  };
}

function propertiesTest(node: SchemaNode): Test | undefined {
  const declared = new Map(node.children("properties"));
  const patterns = node.children("patternProperties")
    .map(([pattern, test]) => ({ matches: node.matcher(pattern, "patternProperties"), test }));
  const other = node.child("additionalProperties");
  if (!declared.size && !patterns.length && !other) return undefined;
  const closed = node.schema.additionalProperties === false;
  const allowed = [...declared.keys()];
  return (value, walk, seen) => {
    if (!isJsonObject(value)) return true;
    let ok = true;
    let undeclared = 0;
    for (const key in value) {
      const test = declared.get(key);
      let known = test !== undefined;
      if (test && !walk.enter(key, test, value[key])) ok = false;
      for (const pattern of patterns) {
        if (!pattern.matches(key, walk)) continue;
        known = true;
        if (!walk.enter(test ? key : "*", pattern.test, value[key])) ok = false;
      }
      if (!known && closed) undeclared++;
      else if (!known && other && !walk.enter("*", other, value[key])) ok = false;
      if (known || other) seen?.add(key);
      if (!ok && walk.done) return false;
    }
    return undeclared ? walk.fail("additionalProperties", { allowed, undeclared }) : ok;
  };
}

/** Draft-07's `dependencies` holds both of the kinds that 2020-12 keeps apart. */
function dependencyTests(node: SchemaNode, keyword: string): Test[] {
  const entries = node.schema[keyword];
  if (entries === undefined) return [];
  if (!isJsonObject(entries)) return node.refuse(keyword);
  return Object.keys(entries).map((name) => {
    const test = Array.isArray(entries[name])
      ? requiredTest(node.names(keyword, name)!)
      : node.child(keyword, name);
    return (value, walk, seen) =>
      !test || !isJsonObject(value) || !Object.hasOwn(value, name) || test(value, walk, seen);
  });
}

/** The tests of one schema's object keywords. */
export function objectTests(node: SchemaNode): Test[] {
  const size = (value: Json) => isJsonObject(value) ? Object.keys(value).length : undefined;
  const tests = boundTests(node, ["minProperties", "maxProperties"], size);
  // Draft-03's `"required": true` on a property survives in hand-written schemas; it is ignored.
  const required = typeof node.schema.required === "boolean" ? [] : node.names("required");
  if (required?.length) tests.push(requiredTest(required));
  const properties = propertiesTest(node);
  if (properties) tests.push(properties);
  const names = node.child("propertyNames");
  if (names) {
    tests.push((value, walk) =>
      !isJsonObject(value) || Object.keys(value).every((key) => walk.attempt(names, key)) ||
      walk.fail("propertyNames")
    );
  }
  const keywords = ["dependencies", "dependentRequired", "dependentSchemas"];
  return tests.concat(keywords.flatMap((keyword) => dependencyTests(node, keyword)));
}

/** Joins a schema's `tests`, and applies its `unevaluated*` keywords to what they left out. */
export function withUnevaluated(node: SchemaNode, tests: readonly Test[]): Test {
  const test = every(tests);
  const [items, properties] = [node.child("unevaluatedItems"), node.child("unevaluatedProperties")];
  if (!items && !properties) return test;
  return (value, walk, outer) => {
    const seen: Seen = new Set();
    if (!test(value, walk, seen)) return false;
    const rest = (key: string | number, check: Test, item: Json) =>
      seen.has(key) ||
      (seen.add(key), walk.enter(typeof key === "number" ? key : "*", check, item));
    let ok = true;
    if (items && Array.isArray(value)) ok = value.every((item, i) => rest(i, items, item));
    if (properties && isJsonObject(value)) {
      ok = Object.keys(value).every((key) => rest(key, properties, value[key]));
    }
    if (outer) seen.forEach((key) => outer.add(key));
    return ok;
  };
}
