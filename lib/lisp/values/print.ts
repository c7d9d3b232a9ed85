import { isSafe, WholeFloat } from "../../json/value.ts";
import { Allowance, spend } from "../runtime/machine.ts";
import { Keyword } from "./keyword.ts";
import { isNumber } from "./kinds.ts";
import { asDict } from "./map.ts";
import { items } from "./seq.ts";
import { LispSet } from "./set.ts";
import { TextBuilder } from "./text_builder.ts";
import { Endless, Fn, type LispNumber, Opaque, Reduced, Sym, type Value } from "./types.ts";
import { isVector, vectorGet } from "./vector.ts";

/** A number as Clojure prints it: `1.0`, `1.0E10`, `##Inf`. */
export function printNumber(value: LispNumber): string {
  if (isSafe(value)) return String(value);
  if (typeof value === "bigint") {
    const digits = String(value);
    spend(digits.length * 16);
    return digits;
  }
  const x = value instanceof WholeFloat ? value.value : value;
  if (!Number.isFinite(x)) return x > 0 ? "##Inf" : x < 0 ? "##-Inf" : "##NaN";
  if (x === 0) return Object.is(x, -0) ? "-0.0" : "0.0";
  if (Math.abs(x) >= 1e-3 && Math.abs(x) < 1e7) return Number.isInteger(x) ? `${x}.0` : `${x}`;
  const [digits, exponent] = x.toExponential().split("e");
  return `${digits.includes(".") ? digits : `${digits}.0`}E${Number(exponent)}`;
}

const ESCAPED = /["\\\n\t\r\f\b]/g;
const ESCAPES: Record<string, string> = {
  '"': '\\"',
  "\\": "\\\\",
  "\n": "\\n",
  "\t": "\\t",
  "\r": "\\r",
  "\b": "\\b",
  "\f": "\\f",
};

function quote(text: string): string {
  return `"${text.search(ESCAPED) < 0 ? text : text.replace(ESCAPED, (char) => ESCAPES[char])}"`;
}

/** How much of a value to write. What is left out shows as `...`. */
interface PrintBounds {
  /** Characters in all. */
  chars: number;
  /** Items of each collection. */
  items: number;
  /** Levels of nesting. */
  depth: number;
  /** Characters of each string. */
  string: number;
}

const WHOLE: PrintBounds = { chars: Infinity, items: Infinity, depth: Infinity, string: Infinity };

class Printer extends TextBuilder {
  truncated = false;

  constructor(private readonly bounds: PrintBounds, private readonly quoted: boolean) {
    super();
  }

  write(value: Value, depth: number): void {
    spend(2);
    if (typeof value === "string") {
      const part = this.cut(value, Math.min(this.bounds.string, this.bounds.chars));
      this.add(this.quoted ? quote(part) : part);
    } else if (typeof value === "boolean" || value === null) this.add(String(value ?? "nil"));
    else if (isNumber(value)) this.add(printNumber(value));
    else if (value instanceof Keyword) this.add(`:${value.name}`);
    else if (value instanceof Sym) this.add(`'${value.name}`);
    else if (value instanceof Fn) this.add(`#fn[${value.name}]`);
    else if (value instanceof Opaque) this.add(value.print());
    else if (value instanceof Reduced) this.list("#reduced[", [value.value], "]", depth);
    else if (value instanceof Endless) {
      if (this.bounds === WHOLE) items(value, "printing");
      this.add("#endless[...]");
    } else if (isVector(value)) {
      this.each("[", value.length, "]", depth, (i) => this.write(vectorGet(value, i)!, depth + 1));
    } else if (value instanceof LispSet) this.list("#{", value.members(), "}", depth);
    else {
      const entries = asDict(value).collect((key, item) => [key, item]);
      this.each("{", entries.length, "}", depth, (i) => {
        this.write(entries[i][0], depth + 1);
        this.add(" ");
        this.write(entries[i][1], depth + 1);
      });
    }
  }

  /** At most `length` characters of `text`, never half a surrogate pair. */
  cut(text: string, length: number): string {
    if (text.length <= length) return text;
    this.truncated = true;
    return `${text.slice(0, Math.max(length - 3, 0)).replace(/[\ud800-\udbff]$/, "")}...`;
  }

  private list(open: string, values: readonly Value[], close: string, depth: number): void {
    this.each(open, values.length, close, depth, (i) => this.write(values[i], depth + 1));
  }

  private each(open: string, n: number, close: string, depth: number, one: (i: number) => void) {
    this.add(open);
    const shown = depth >= this.bounds.depth ? 0 : this.bounds.items;
    for (let i = 0; i < n; i++) {
      if (i > 0) this.add(" ");
      if (i >= shown || this.length > this.bounds.chars) {
        this.truncated = true;
        this.add(`... (${n - i} more)`);
        break;
      }
      one(i);
    }
    this.add(close);
  }
}

/** `pr-str`, or `print-str` when `quoted` is false. Only an evaluation's limits bound it. */
export function print(value: Value, quoted = true): string {
  const printer = new Printer(WHOLE, quoted);
  printer.write(value, 0);
  return printer.finish();
}

/** What `str` makes of one value. */
export function display(value: Value): string {
  if (typeof value === "string") return value;
  if (isSafe(value)) return `${value}`;
  if (value === null) return "";
  if (value instanceof Sym) return value.name;
  if (typeof value === "number" && !Number.isFinite(value)) return String(value);
  if (isNumber(value)) return printNumber(value);
  return value instanceof Opaque ? value.text() : print(value);
}

/**
 * A rendering of any value in at most `chars` characters. A value that does not fit whole loses
 * items and depth before it loses its end, so that its shape stays visible.
 */
export function preview(value: Value, chars = 200, quoted = true): Preview {
  return new Allowance().run(() => shortened(value, chars, quoted)) ??
    { text: "...".slice(0, chars), truncated: true };
}

type Preview = { text: string; truncated: boolean };

function shortened(value: Value, chars: number, quoted: boolean): Preview {
  let bounds: PrintBounds = { chars, items: Infinity, depth: 64, string: Infinity };
  for (let items = Math.max(32, chars >> 4);; items >>= 1) {
    const printer = new Printer(bounds, quoted);
    printer.write(value, 0);
    if (printer.length <= chars || items < 2 || typeof value === "string") {
      return { text: printer.cut(printer.finish(), chars), truncated: printer.truncated };
    }
    bounds = { chars, items: items + 1, depth: Math.min(2 + (items >> 1), 64), string: 16 * items };
  }
}
