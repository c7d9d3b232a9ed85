import { formatFloat, type Json, JsonError, parseJson } from "../../../json/mod.ts";
import {
  asDict,
  type Builtin,
  charge,
  display,
  hold,
  isInteger,
  isMap,
  isNumber,
  isVector,
  Keyword,
  LispError,
  type LispMap,
  mention,
  Opaque,
  preview,
  spend,
  TextBuilder,
  typeName,
  type Value,
  vectorGet,
} from "../../core.ts";
import { toDouble } from "./arguments.ts";
import { parseLong } from "./parsing.ts";
import { occurrences } from "./splitting.ts";

/** Whether `text` is an array or an object, however large its numbers. A hash may look like a float. */
function isCollection(text: string): boolean {
  try {
    return typeof JSON.parse(text) === "object";
  } catch {
    return false;
  }
}

/** Text that is not JSON gives nil. JSON past a limit is an error, since nil would hide data. */
function parse(text: string): Json {
  // Spares the plain lines of a log the cost of a diagnosis.
  if (!/^\s*[[{"\dtfn-]/.test(text)) return null;
  charge(16 + text.length);
  spend(text.length);
  if (text.charCodeAt(0) === 0xfeff) text = text.slice(1);
  try {
    return parseJson(text);
  } catch (error) {
    if (!(error instanceof JsonError)) throw error;
    const isPastLimit = error.reason === "depth" || error.reason === "number" && isCollection(text);
    if (!isPastLimit) return null;
    throw new LispError("memory_exceeded", `the JSON cannot be read: ${error.message}`);
  }
}

function parseLines(text: string): Value {
  const next = occurrences(text, "\n");
  const values = hold<Value[]>([]);
  for (let start = 0, end; start < text.length; start = end + 1) {
    end = next()?.index ?? text.length;
    const line = text.slice(start, end);
    spend(1);
    if (line.trim() !== "") values.push(parse(line));
  }
  return values;
}

function quoted(text: string): string {
  return /[^ !#-[\]-\ud7ff]/.test(text) ? JSON.stringify(text) : `"${text}"`;
}

class JsonWriter {
  readonly builder = new TextBuilder();
  private readonly path: Value[] = [];

  write(value: Value): void {
    const { builder } = this;
    if (typeof value === "string") builder.add(quoted(value));
    else if (value === null || typeof value === "boolean" || isInteger(value)) {
      builder.add(display(value ?? "null"));
    } else if (isVector(value)) {
      builder.add("[");
      for (let i = 0; i < value.length; i++) this.member(i > 0 ? "," : "", i, vectorGet(value, i)!);
      builder.add("]");
    } else if (isMap(value)) this.object(value);
    else if (isNumber(value) && Number.isFinite(toDouble(value, "json"))) {
      builder.add(formatFloat(toDouble(value, "json")));
    } else if (value instanceof Opaque && value.json() !== undefined) this.write(value.json()!);
    else {
      const remedy = value instanceof Keyword ? "name" : typeName(value) === "set" ? "vec" : "str";
      throw this.refusal(`${mention(value)} has no JSON form; convert it with ${remedy}`);
    }
  }

  private object(map: LispMap): void {
    const dict = asDict(map);
    let opening = "{";
    dict.collect((key, value) => {
      const name = key instanceof Keyword ? key.name : isInteger(key) ? display(key) : key;
      if (typeof name !== "string") {
        throw this.refusal(`a key must be a string, a keyword or an integer, got ${mention(key)}`);
      }
      const twin = key instanceof Keyword ? parseLong(name) : null;
      if (
        name !== key && dict.get(name) !== undefined ||
        twin !== null && `${twin}` === name && dict.get(twin) !== undefined
      ) {
        throw this.refusal(`two keys would both be written ${preview(name, 60).text}`);
      }
      this.member(`${opening}${quoted(name)}:`, key, value);
      opening = ",";
    });
    this.builder.add(opening === "{" ? "{}" : "}");
  }

  private member(before: string, key: Value, value: Value): void {
    this.builder.add(before);
    this.path.push(key);
    this.write(value);
    this.path.pop();
  }

  private refusal(problem: string): LispError {
    const place = this.path.length > 0 ? ` at ${preview(this.path).text}` : "";
    return new LispError("type_error", `json/generate-string${place}: ${problem}`);
  }
}

/** Reading and writing JSON text. */
export const json: Builtin[] = [
  {
    name: "json/parse-string",
    params: ["s"],
    doc: "The value of JSON text, with string keys; nil when s is not JSON or repeats a key.",
    run: (s) => typeof s === "string" ? parse(s) : null,
  },
  {
    name: "json/parse-lines",
    params: ["s"],
    doc: "A vector with json/parse-string of each line that is not blank.",
    run: (s) => typeof s === "string" ? parseLines(s) : [],
  },
  {
    name: "json/generate-string",
    params: ["x"],
    doc: "x as compact JSON with sorted keys. Keywords may be keys, but not values.",
    run(x) {
      const writer = new JsonWriter();
      writer.write(x);
      return writer.builder.finish();
    },
  },
];
