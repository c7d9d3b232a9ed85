/**
 * Building blocks of the document schemas. Schemas are built by functions, and sections that a
 * document may omit only when it has them, because building is most of what validation costs.
 */

import * as z from "zod/mini";

export type Schema = z.ZodMiniType;

/** Aliases, credentials, public tool names, revisions, components and missions. */
export const NAME = /^[a-z][a-z0-9._-]{0,127}$/;

/** What a limit's schema needs of its catalog row. */
export interface LimitBounds {
  readonly name: string;
  readonly meaning: string;
  readonly min: number;
  readonly max: number;
}

/** Adds keywords to the schema's generated JSON Schema. */
export function annotate<S extends Schema>(schema: S, keywords: Record<string, unknown>): S {
  z.globalRegistry.add(schema as Schema, {
    ...z.globalRegistry.get(schema as Schema),
    ...keywords,
  });
  return schema;
}

/** Describes the schema, for editors and for the remedy of an error. */
export function doc<S extends Schema>(description: string, schema: S): S {
  return annotate(schema, { description });
}

/** An optional key, whose schema is built only if the key is present. */
export function section<S extends Schema>(description: string, build: () => S) {
  // Without `nonoptional`, zod would build the schema to ask whether it has a default.
  return doc(description, z.optional(z.nonoptional(z.lazy(build))));
}

/** An optional key. */
export function optional<S extends Schema>(description: string, schema: S) {
  return doc(description, z.optional(schema));
}

/** A key whose absence means `value`. */
export function preset<S extends Schema>(description: string, schema: S, value: z.input<S>) {
  return doc(description, z.prefault(schema, value));
}

/** An object whose keys all have defaults, built on first use. */
export function settings<S extends Schema>(description: string, build: () => S) {
  return preset(description, z.lazy(build), {} as z.input<S>);
}

/** A check that zod lacks, reported as the JSON Schema rule `keyword`. */
export function rule<T>(
  keyword: string,
  expected: string,
  holds: (value: T) => boolean,
  path: string[] = [],
) {
  return z.refine<T>(holds, { params: { keyword, expected }, path });
}

export function matching(pattern: RegExp) {
  return z.string().check(z.regex(pattern));
}

export function name() {
  return matching(NAME);
}

export function sha256() {
  return matching(/^sha256:[0-9a-f]{64}$/);
}

export function text(max: number) {
  return z.string().check(z.minLength(1), z.maxLength(max));
}

export function integer(min: number, max: number) {
  return z.int().check(z.gte(min), z.lte(max));
}

export function list<S extends Schema>(item: S, max: number) {
  return z.array(item).check(z.maxLength(max));
}

/** A list of distinct strings whose order means nothing, and which is therefore sorted. */
export function set<S extends z.ZodMiniType<string>>(item: S, min: number, max: number) {
  const schema = z.array(item).check(
    z.minLength(min),
    z.maxLength(max),
    rule<string[]>(
      "uniqueItems",
      "must not repeat an item",
      (all) => new Set(all).size === all.length,
    ),
    z.overwrite<z.output<S>[]>((all) => all.toSorted()),
  );
  return annotate(schema, { uniqueItems: true });
}

/** An object whose keys the author chooses. */
export function map<S extends Schema>(key: RegExp, value: S, min: number, max: number) {
  const size = (entries: object) => Object.keys(entries).length;
  const schema = z.record(matching(key), value).check(
    rule<object>("minProperties", "must not be empty", (all) => size(all) >= min),
    rule<object>("maxProperties", `must have at most ${max} entries`, (all) => size(all) <= max),
  );
  return annotate(schema, { minProperties: min, maxProperties: max });
}

/** Any JSON object. */
export function anyObject() {
  return z.looseObject({});
}

export function schemaReference() {
  return section("Where editors find this document's JSON Schema.", () => text(2048));
}

export function limits(rows: readonly LimitBounds[]) {
  return z.strictObject(Object.fromEntries(
    rows.map((row) => [row.name, section(row.meaning, () => integer(row.min, row.max))]),
  ));
}
