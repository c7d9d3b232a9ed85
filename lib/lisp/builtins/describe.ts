import { float } from "../../json/value.ts";
import {
  type Builtin,
  count,
  isMap,
  isNumber,
  isVector,
  items,
  Keyword,
  keyword,
  keywordMap,
  LispError,
  type LispMap,
  LispSet,
  MapBuilder,
  mapEntries,
  mapGet,
  mapSize,
  preview,
  setOf,
  spend,
  truthy,
  typeName,
  type Value,
  vectorSlice,
  wrongType,
} from "../core.ts";

const MAX_SCANNED = 1_000;
const MAX_KEYS = 100;
const MAX_PATHS = 300;
const EXAMPLE_CHARS = 120;

function example(value: Value): Value {
  if (typeof value === "string") return preview(value, EXAMPLE_CHARS, false).text;
  const scalar = value === null || typeof value === "boolean" || isNumber(value) ||
    value instanceof Keyword;
  return scalar ? value : preview(value, EXAMPLE_CHARS).text;
}

function histogram(values: readonly Value[]): Value {
  spend(values.length * 4);
  const counts: Record<string, number> = {};
  for (const name of values.map(typeName)) counts[name] = (counts[name] ?? 0) + 1;
  return counts;
}

function option(options: LispMap, name: string, most: number, otherwise: number): number {
  const value = mapGet(options, name) ?? otherwise;
  if (typeof value === "number" && Number.isInteger(value) && value >= 1) {
    return Math.min(value, most);
  }
  throw new LispError("type_error", `describe expects :${name} to be an integer from 1 to ${most}`);
}

/** Summarizes one value, and remembers which caps cut the summary short. */
class Summary {
  private readonly caps = new Set<string>();

  constructor(private readonly samples: number, private readonly pathDepth: number) {}

  of(value: Value): Value {
    const type = typeName(value);
    const isList = isVector(value) || value instanceof LispSet;
    if (!isList && !isMap(value)) {
      const length = typeof value === "string" ? count(value, "describe") : undefined;
      return keywordMap({ type, count: length, examples: [example(value)] });
    }
    const size = count(value, "describe");
    const all = isVector(value) ? vectorSlice(value, 0, MAX_SCANNED + 1) : value;
    const scanned = isList
      ? this.capped(items(all, "describe"), MAX_SCANNED, "max_items")
      : [value];
    const maps = scanned.filter(isMap);
    const entries = maps.flatMap((map) => this.entries(map));
    const hasKeys = maps.length > 0;
    return keywordMap({
      type,
      count: size,
      scanned: isList ? scanned.length : undefined,
      item_types: isList ? histogram(scanned) : undefined,
      sample: hasKeys ? undefined : scanned.slice(0, this.samples).map(example),
      keys: hasKeys ? this.coverage(entries, scanned.length, MAX_KEYS, "max_keys") : undefined,
      key_types: hasKeys ? histogram(entries.map(([key]) => key)) : undefined,
      paths: this.pathDepth > 0
        ? this.coverage(
          maps.flatMap((map) => this.paths(map)),
          scanned.length,
          MAX_PATHS,
          "max_paths",
        )
        : undefined,
      truncated: this.caps.size > 0 || undefined,
      caps_hit: this.caps.size > 0 ? [...this.caps] : undefined,
    });
  }

  private capped<T>(values: readonly T[], most: number, cap: string): readonly T[] {
    if (values.length > most) this.caps.add(cap);
    return values.slice(0, most);
  }

  private entries(map: LispMap): readonly [Value, Value][] {
    return this.capped(mapEntries(map), MAX_KEYS, "max_keys");
  }

  /** The dotted paths of one map with their values, shallow ones first. */
  private paths(root: LispMap): readonly [Value, Value][] {
    const found: [string, Value, number][] = [["", root, 0]];
    for (const [prefix, value, depth] of found) {
      if (found.length > MAX_PATHS + 1) break;
      if (depth === this.pathDepth || !isMap(value) || mapSize(value) === 0) continue;
      for (const [key, item] of this.entries(value)) {
        const name = key instanceof Keyword ? key.name : preview(key, EXAMPLE_CHARS, false).text;
        found.push([depth === 0 ? name : `${prefix}.${name}`, item, depth + 1]);
      }
    }
    return found.slice(1).map(([path, value]) => [path, value]);
  }

  private coverage(entries: [Value, Value][], total: number, most: number, cap: string): Value {
    const groups = new MapBuilder();
    for (const [key, value] of entries) {
      (groups.values[groups.slot(key, [])] as Value[]).push(value);
    }
    const summary = new MapBuilder();
    this.capped(groups.keys, most, cap).forEach((key, slot) => {
      const values = groups.values[slot] as Value[];
      const examples = setOf(values.map(example)).members(false);
      const facts = keywordMap({
        present: values.length,
        pct: float(Math.round(values.length * 1000 / total) / 10),
        types: histogram(values),
        examples: examples.slice(0, this.samples),
        distinct_count: setOf(values).size,
      });
      summary.set(key, facts);
    });
    return summary.build();
  }
}

/** The builtin that summarizes data. */
export const describeBuiltins: Builtin[] = [{
  name: "describe",
  params: ["x", "x options"],
  doc: "Summarizes the shape of data: types, key coverage and examples. " +
    "Options: :paths true, :depth 1 to 5, :sample 1 to 3.",
  run(value, given: Value = null) {
    const options = given ?? {};
    if (!isMap(options)) throw wrongType("describe", "a map of options", options);
    const withPaths = truthy(mapGet(options, keyword("paths")) ?? null);
    const depth = withPaths ? option(options, "depth", 5, 2) : 0;
    return new Summary(option(options, "sample", 3, 3), depth).of(value);
  },
}];
