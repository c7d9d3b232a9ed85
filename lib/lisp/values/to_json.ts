import {
  isJsonObject,
  type Json,
  type JsonObject,
  setMember,
  WholeFloat,
} from "../../json/value.ts";
import type { ArgumentProjection, Projection } from "../api.ts";
import { Allowance } from "../runtime/machine.ts";
import { Keyword } from "./keyword.ts";
import { isInteger, typeName } from "./kinds.ts";
import { asDict, isMap } from "./map.ts";
import { preview } from "./print.ts";
import { LispSet } from "./set.ts";
import { type LispMap, Opaque, Sym, type Value } from "./types.ts";
import { isVector, vectorItems } from "./vector.ts";

/** How deeply a value may nest and still have a JSON form. */
const MAX_JSON_DEPTH = 512;
const DEFAULT_MAX_BYTES = 64_000_000;

type Refusal = Extract<Projection, { ok: false }>;

/** How a projection treats what JSON lacks. */
interface Style {
  /** Keyword keys get underscores for hyphens. */
  underscore?: boolean;
  /** What has no JSON form becomes its printed form. */
  labels?: boolean;
}

class Projector {
  private readonly path: (string | number)[] = [];
  private bytes = 0;

  constructor(private readonly maxBytes: number, private readonly style: Style) {}

  project(value: Value): Projection {
    try {
      const json = new Allowance(this.maxBytes).run(() => this.convert(value));
      if (json !== undefined) return { ok: true, json };
      return this.refuse("too_large", "its keys or set members are too large to put in order");
    } catch (thrown) {
      if (isJsonObject(thrown)) return thrown as Refusal;
      throw thrown;
    }
  }

  private refuse(reason: Refusal["reason"], message: string): Refusal {
    return { ok: false, reason, path: this.path, message };
  }

  /** Counts the least that the text can take, which stops a heavily shared value early. */
  private count(bytes: number): void {
    if ((this.bytes += bytes) <= this.maxBytes) return;
    throw this.refuse("too_large", `its JSON is larger than ${this.maxBytes} bytes`);
  }

  private convert(value: Value): Json {
    this.count(typeof value === "string" ? value.length + 2 : 1);
    if (typeof value === "number" && !Number.isFinite(value)) return this.label(value);
    if (typeof value !== "object" || value === null || value instanceof WholeFloat) return value;
    if (value instanceof Keyword) return this.convert(value.name);
    if (this.path.length >= MAX_JSON_DEPTH) {
      throw this.refuse("too_deep", `it is nested more than ${MAX_JSON_DEPTH} deep`);
    }
    if (isVector(value) || value instanceof LispSet) {
      const items = value instanceof LispSet ? value.members() : vectorItems(value);
      this.count(items.length);
      return items.map((item, index) => this.inside(index, item));
    }
    if (isMap(value)) return this.object(value);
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
    this.path.push(step);
    const json = this.convert(value);
    this.path.pop();
    return json;
  }

  private object(map: LispMap): JsonObject {
    const object: JsonObject = {};
    asDict(map).collect((key, item) => {
      const name = this.keyName(key);
      this.count(name.length + 3);
      if (Object.hasOwn(object, name)) {
        this.path.push(name);
        throw this.refuse("key_collision", "two keys of one map have the same JSON name");
      }
      setMember(object, name, this.inside(name, item));
    });
    return object;
  }

  private keyName(key: Value): string {
    if (typeof key === "string") return key;
    if (key instanceof Keyword) return (this.style.underscore && key.underscored) || key.name;
    if (isInteger(key) || this.style.labels) {
      return isInteger(key) ? String(key) : preview(key).text;
    }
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
