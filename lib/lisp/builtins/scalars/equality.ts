import {
  asDict,
  type Builtin,
  compare,
  equal,
  isMap,
  isNumber,
  isVector,
  spend,
  type Value,
  vectorGet,
} from "../../core.ts";
import { magnitude } from "./arguments.ts";

/** `=`: like the equality of keys, except that an integer equals the float of the same value. */
export function same(a: Value, b: Value): boolean {
  if (typeof a === "string") return equal(a, b);
  if (a === b) return true;
  if (isNumber(a)) {
    return isNumber(b) && magnitude(a, "=") <= magnitude(b, "=") &&
      magnitude(a, "=") >= magnitude(b, "=");
  }
  if (isVector(a)) {
    if (!isVector(b) || a.length !== b.length) return false;
    spend(a.length + 1);
    for (let i = 0; i < a.length; i++) if (!same(vectorGet(a, i)!, vectorGet(b, i)!)) return false;
    return true;
  }
  if (!isMap(a) || !isMap(b)) return equal(a, b);
  const [left, right] = [asDict(a), asDict(b)];
  return left.size === right.size && left.collect((key) => key, false).every((key) => {
    const other = right.get(key);
    return other !== undefined && same(left.get(key)!, other);
  });
}

function allSame(xs: readonly Value[]): boolean {
  return xs.every((x, i) => i === 0 || same(xs[i - 1], x));
}

export const equality: Builtin[] = [
  {
    name: "=",
    aliases: ["=="],
    params: ["x y", "x & more"],
    doc: "Whether all are equal. Collections compare by content, and 1 equals 1.0.",
    run: same,
    runAll: allSame,
  },
  {
    name: "not=",
    params: ["x y", "x & more"],
    doc: "Whether any two differ.",
    run: (a, b) => !same(a, b),
    runAll: (xs) => !allSame(xs),
  },
  {
    name: "compare",
    params: ["x y"],
    doc: "-1, 0 or 1 as x sorts before, with or after y. nil is first; unlike types are an error.",
    run: (a, b) => Math.sign(compare(a, b)) + 0,
  },
];
