import { isJsonObject, type Json, type JsonObject, setMember } from "../../json/value.ts";
import { MAX_JSON_DEPTH } from "../../json/scan.ts";
import { compareUtf8 } from "../../json/text.ts";
import type { ArgumentProjection, Projection } from "../api.ts";
import { Allowance } from "../runtime/machine.ts";
import type { Dict } from "./dict.ts";
import type { KeyTable } from "./key_table.ts";
import { Keyword } from "./keyword.ts";
import { isInteger, isNumber, typeName } from "./kinds.ts";
import { asDict, isMap } from "./map.ts";
import { preview } from "./print.ts";
import { LispSet } from "./set.ts";
import { Opaque, Sym, type Value } from "./types.ts";
import { isVector, vectorItems } from "./vector.ts";

const MAX_SHAPES = 256;
/** A record with a longer name gets no shape, whose sorting spends no fuel. */
const MAX_SHAPE_NAME = 256;
const DEFAULT_MAX_BYTES = 64_000_000;

type Refusal = Extract<Projection, { ok: false }>;

/** How a projection treats what JSON lacks. */
interface Style {
  /** Keyword keys get underscores for hyphens. */
  underscore?: boolean;
  /** What has no JSON form becomes its printed form. */
  labels?: boolean;
}

/** What the objects made of one table of keys have in common. */
interface Shape {
  /** In the order of canonical JSON, which can then be written natively. */
  readonly names: readonly string[];
  readonly slots: readonly number[];
  /** Has each name, so that a copy needs no new member. */
  readonly blank: JsonObject;
  readonly bytes: number;
}

class Projector {
  private readonly path: (string | number)[] = [];
  private readonly shapes = new Map<KeyTable, Shape>();
  private depth = 0;
  private bytes = 0;
  /** Whether `JSON.stringify` would write canonical text for all so far. */
  private isPlain = true;

  constructor(private readonly maxBytes: number, private readonly style: Style) {}

  project(value: Value): Projection {
    try {
      const json = new Allowance(this.maxBytes).run(() => this.convert(value));
      if (json !== undefined) return { ok: true, json, isPlain: this.isPlain };
      return this.refuse("too_large", "its keys or set members are too large to put in order");
    } catch (thrown) {
      if (isJsonObject(thrown)) return thrown as Refusal;
      throw thrown;
    }
  }

  private refuse(reason: Refusal["reason"], message: string): Refusal {
    return { ok: false, reason, path: this.path.slice(0, this.depth), message };
  }

  /** Counts the least that the text can take, which stops a heavily shared value early. */
  private count(bytes: number): void {
    if ((this.bytes += bytes) <= this.maxBytes) return;
    throw this.refuse("too_large", `its JSON is larger than ${this.maxBytes} bytes`);
  }

  private convert(value: Value): Json {
    this.count(typeof value === "string" ? value.length + 2 : 1);
    if (typeof value === "string" || typeof value === "boolean" || value === null) return value;
    if (typeof value === "number" && Math.abs(value) < 2 ** 53) return value;
    return value instanceof Array ? this.array(value) : this.convertOther(value);
  }

  private convertOther(value: Value): Json {
    if (isMap(value)) return this.object(asDict(value));
    if (isNumber(value)) {
      this.isPlain = false;
      return typeof value !== "number" || Number.isFinite(value) ? value : this.label(value);
    }
    if (value instanceof Keyword) return this.convert(value.name);
    if (isVector(value)) return this.array(vectorItems(value));
    if (value instanceof LispSet) return this.array(value.members());
    const text = value instanceof Opaque
      ? value.json()
      : value instanceof Sym
      ? `'${value.name}`
      : undefined;
    return text === undefined ? this.label(value) : this.convert(text);
  }

  private label(value: Value): Json {
    const { text } = preview(value, 80);
    if (this.style.labels) return this.convert(text);
    throw this.refuse("no_json_form", `the ${typeName(value)} ${text} has no JSON form`);
  }

  private inside(step: string | number, value: Value): Json {
    this.path[this.depth++] = step;
    const json = this.convert(value);
    this.depth--;
    return json;
  }

  private checkDepth(): void {
    if (this.depth < MAX_JSON_DEPTH) return;
    throw this.refuse("too_deep", `it is nested more than ${MAX_JSON_DEPTH} deep`);
  }

  /** An array that is JSON already is not copied. */
  private array(items: readonly Value[]): Json[] {
    this.checkDepth();
    this.count(items.length);
    let array = items as Json[];
    for (let i = 0; i < items.length; i++) {
      const json = this.inside(i, items[i]);
      if (json === items[i]) continue;
      if (array === items) array = array.slice();
      array[i] = json;
    }
    return array;
  }

  private object(dict: Dict): JsonObject {
    this.checkDepth();
    const shape = dict.isRecord() && (this.shapes.get(dict.table) ?? this.newShape(dict.table));
    if (!shape) return this.entries(dict);
    const { names, slots, blank, bytes } = shape;
    this.count(bytes);
    const object = { ...blank };
    for (let i = 0; i < names.length; i++) {
      object[names[i]] = this.inside(names[i], dict.valueAt(slots[i])!);
    }
    return object;
  }

  private newShape(table: KeyTable): Shape | undefined {
    if (this.shapes.size === MAX_SHAPES) return undefined;
    const bySlot = table.keys.map((key) => this.keyName(key));
    if (bySlot.some((name) => name.length > MAX_SHAPE_NAME)) return undefined;
    const slots = bySlot.map((_, slot) => slot).sort((a, b) => compareUtf8(bySlot[a], bySlot[b]));
    const shape = { names: slots.map((slot) => bySlot[slot]), slots, blank: {}, bytes: 0 };
    for (const name of shape.names) {
      setMember(shape.blank, this.unused(shape.blank, name), null);
      shape.bytes += name.length + 3;
    }
    this.noteOrder(shape.blank);
    this.shapes.set(table, shape);
    return shape;
  }

  private entries(dict: Dict): JsonObject {
    const object: JsonObject = {};
    dict.collect((key, item) => {
      const name = this.unused(object, this.keyName(key));
      this.count(name.length + 3);
      setMember(object, name, this.inside(name, item));
    });
    this.noteOrder(object);
    return object;
  }

  /** An object lists the names that are integers first, wherever they were put. */
  private noteOrder(object: JsonObject): void {
    this.isPlain &&= Object.keys(object)
      .every((name, i, names) => i === 0 || compareUtf8(names[i - 1], name) < 0);
  }

  private unused(object: JsonObject, name: string): string {
    if (!Object.hasOwn(object, name)) return name;
    this.path[this.depth++] = name;
    throw this.refuse("key_collision", "two keys of one map have the same JSON name");
  }

  private keyName(key: Value): string {
    if (typeof key === "string") return key;
    if (key instanceof Keyword) return (this.style.underscore && key.underscored) || key.name;
    if (isInteger(key)) return String(key);
    if (this.style.labels) return preview(key).text;
    throw this.refuse("no_json_form", `a ${typeName(key)} cannot be a JSON key; use str on it`);
  }
}

/**
 * The JSON form of a value: keywords become their names, sets arrays and integer keys strings.
 * @param maxBytes Refuses a value whose text would surely be larger. A value that passes may be too.
 * @param labels Gives printed forms for functions and the like, rather than refusing them.
 */
export function toJson(value: Value, maxBytes = DEFAULT_MAX_BYTES, labels = false): Projection {
  return new Projector(maxBytes, { labels }).project(value);
}

/** {@linkcode toJson} for a tool's argument map, in which `:page-size` becomes `page_size`. */
export function toolArguments(args: Value, maxBytes = DEFAULT_MAX_BYTES): ArgumentProjection {
  return new Projector(maxBytes, { underscore: true }).project(args) as ArgumentProjection;
}
