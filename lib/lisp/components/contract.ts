import { pending } from "../runtime/call.ts";
import { LispError } from "../runtime/errors.ts";
import { Exit } from "../runtime/host.ts";
import { spend } from "../runtime/machine.ts";
import { Keyword } from "../values/keyword.ts";
import { isInteger, isNumber, typeName } from "../values/kinds.ts";
import { isMap, mapGet } from "../values/map.ts";
import { type Callee, Fn, Opaque, type Result, type Steps, type Value } from "../values/types.ts";
import { isVector, vectorGet } from "../values/vector.ts";
import type { Primitive, Signature, Type } from "./signature.ts";

const ACCEPTS: Record<Primitive, (value: Value) => boolean> = {
  string: (value) => typeof value === "string",
  int: isInteger,
  float: (value) => typeof value === "number" ? Number.isFinite(value) : isNumber(value),
  bool: (value) => typeof value === "boolean",
  keyword: (value) => value instanceof Keyword,
  datetime: (value) => value instanceof Opaque && value.isDatetime(),
  map: isMap,
  any: () => true,
};

/** Where a value departs from a type. It names declared fields and kinds, never the data. */
interface Mismatch {
  path: string;
  problem: string;
}

/** The first place where `value` does not satisfy `type`. */
export function mismatch(value: Value | undefined, type: Type): Mismatch | undefined {
  spend(1);
  if ((value ?? null) === null && type.optional) return undefined;
  if (value === undefined) return { path: "", problem: "is missing" };
  if (type.kind === "list" && isVector(value)) {
    for (let i = 0; i < value.length; i++) {
      const found = mismatch(vectorGet(value, i), type.item);
      if (found) return { ...found, path: `[${i}]${found.path}` };
    }
  } else if (type.kind === "fields" && isMap(value)) {
    for (const { name, type: fieldType } of type.fields) {
      let field = mapGet(value, name);
      if (field === undefined) field = mapGet(value, name.replaceAll("_", "-"));
      const found = mismatch(field, fieldType);
      if (found) return { ...found, path: `.${name}${found.path}` };
    }
  } else if (type.kind === "list" || type.kind === "fields" || !ACCEPTS[type.kind](value)) {
    const wanted = type.kind === "list"
      ? "a vector"
      : type.kind === "fields"
      ? "a map"
      : `:${type.kind}`;
    return { path: "", problem: `must be ${wanted}, got ${typeName(value)}` };
  }
}

/** A function whose arguments and successful results are checked against its signature. */
export class Contracted extends Fn implements Callee {
  readonly name: string;
  readonly captured = [];

  constructor(readonly inner: Fn, readonly signature: Signature) {
    super();
    this.name = inner.name;
  }

  at(count: number): Callee {
    this.inner.at(count);
    return this;
  }

  run(...args: Value[]): Result {
    return this.apply(args);
  }

  apply(args: readonly Value[]): Result {
    const callee = this.inner.at(args.length);
    this.signature.params.forEach(({ name, type }, i) => this.check("input", name, args[i], type));
    let result;
    try {
      result = callee.run(...args);
    } catch (thrown) {
      throw this.checkExit(thrown);
    }
    return pending(result) ? this.finish(result) : this.checkResult(result);
  }

  private *finish(steps: Steps): Steps {
    try {
      return this.checkResult(yield* steps);
    } catch (thrown) {
      throw this.checkExit(thrown);
    }
  }

  private checkExit(thrown: unknown): unknown {
    if (thrown instanceof Exit && thrown.status === "returned") this.checkResult(thrown.value);
    return thrown;
  }

  private checkResult(value: Value): Value {
    this.check("output", "result", value, this.signature.output);
    return value;
  }

  private check(phase: "input" | "output", name: string, value: Value, type: Type): void {
    const found = mismatch(value, type);
    if (!found) return;
    const path = name + found.path;
    const message = `${this.name} ${phase} breaks its signature: ${path} ${found.problem}`;
    throw new LispError("prelude_contract_error", message, { ref: this.name, phase, path });
  }
}
