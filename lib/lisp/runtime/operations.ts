/** What literals, patterns and special forms compile to. */

import { Stream } from "../builtins/collections/source.ts";
import type { Operation } from "../compiler/ir.ts";
import { Dict } from "../values/dict.ts";
import { KeyTable } from "../values/key_table.ts";
import { isMap } from "../values/map.ts";
import { alternating } from "../values/map_builder.ts";
import { display, preview } from "../values/print.ts";
import { items, lookup } from "../values/seq.ts";
import { LispSet, setOf } from "../values/set.ts";
import type { Value, Vector } from "../values/types.ts";
import { isVector, vectorGet, vectorSlice } from "../values/vector.ts";
import { finishNow } from "./call.ts";
import { LispError, mention } from "./errors.ts";
import { charge, chargeItems } from "./machine.ts";

/** A vector literal. */
export const makeVector = {
  all: true,
  light: true,
  grows: true,
  run(values: Value[]): Value {
    chargeItems(values.length);
    return values;
  },
} satisfies Operation;

/** A set literal. */
export const makeSet = {
  all: true,
  run: (values: Value[]): Value => setOf(values),
} satisfies Operation;

/** A map literal, from its keys and values in turn. */
export const makeMap = { all: true, run: alternating } satisfies Operation;

/** Makes the maps of a literal with constant keys, which all share one table. */
export function makeRecord(keys: Value[]): Operation {
  const table = new KeyTable(keys);
  return {
    all: true,
    light: true,
    grows: true,
    keys,
    run(values: Value[]) {
      chargeItems(values.length + 4);
      return new Dict(table, values);
    },
  };
}

/** Gives what `make` gave the first time. */
export function once(make: () => Value): Operation {
  let value: Value | undefined;
  return { light: true, run: () => value ??= make() };
}

/** Adds to the result of a `for`, which no program can see yet. */
export const append: Operation = {
  light: true,
  run(results: Value[], value: Value) {
    charge(8);
    return results.push(value);
  },
};

/** `get`, for a keyword that is called and for a map pattern. */
export const get: Operation = {
  light: true,
  inline: "get",
  run(from: Value, key: Value, otherwise: Value = null) {
    const found = lookup(from, key);
    return found === undefined ? otherwise : found;
  },
};

/** What a vector pattern takes apart. Only one with a rest takes a map or a set. */
export const sequential: Operation = {
  light: true,
  inline: "sequential",
  run(value: Value, hasRest: boolean) {
    if (isVector(value) || value instanceof Stream) return value;
    const unordered = isMap(value) || value instanceof LispSet;
    if (value === null || typeof value === "string" || (unordered && hasRest)) {
      return items(value, "a pattern with &");
    }
    throw new LispError(
      "destructure_error",
      `a vector pattern cannot take apart ${mention(value)}`,
    );
  },
};

/** One name of a vector pattern. */
export const itemAt: Operation = {
  light: true,
  inline: "nth",
  run: (from: Vector | Stream, index: number) =>
    isVector(from) ? vectorGet(from, index) ?? null : finishNow(from.at(index)),
};

/** What follows `&` in a vector pattern. */
export const itemsFrom: Operation = {
  light: true,
  run(from: Vector | Stream, index: number) {
    if (!isVector(from)) return from.drop(index);
    return index < from.length ? vectorSlice(from, index) : null;
  },
};

/** Reads the arguments after `&` as keys and values, or as the one map that they are. */
export const restAsMap: Operation = {
  run(rest: Value) {
    if (!isVector(rest)) return rest;
    const flat = items(rest, "&");
    if (flat.length === 1) return flat[0];
    if (flat.length % 2 === 0) return makeMap.run(flat);
    throw new LispError("destructure_error", `the key ${mention(flat.at(-1)!)} has no value`);
  },
};

/** Ends a `case` or `condp` that has no default. */
export const noClause: Operation = {
  light: true,
  run(form: string, value: Value) {
    throw new LispError(
      "runtime_error",
      `no ${form} clause matches ${mention(value)}; add a default`,
    );
  },
};

/** Ends an `assert` whose test gave nil or false. */
export const assertionFailed: Operation = {
  run(test: string, message: Value) {
    const text = message === null ? test : `${display(message)}: ${test}`;
    throw new LispError("runtime_error", `assertion failed: ${preview(text, 500, false).text}`);
  },
};
