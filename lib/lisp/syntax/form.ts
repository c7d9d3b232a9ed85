import { lineColumn, utf8Length } from "../../json/text.ts";
import { type ErrorKind, LispError, type Location } from "../runtime/errors.ts";
import { Keyword } from "../values/keyword.ts";
import type { Value } from "../values/types.ts";

/** Offsets in a source's text. */
export interface Span {
  readonly start: number;
  readonly end: number;
}

/** A form with items. A `lambda` is `#(…)`; a map's items alternate key and value. */
export interface Compound extends Span {
  readonly type: "list" | "vector" | "map" | "set" | "lambda";
  readonly items: readonly Form[];
}

/** A piece of source as the reader gives it. */
export type Form =
  | Compound
  | Span & { readonly type: "literal"; readonly value: Value }
  | Span & { readonly type: "symbol"; readonly name: string }
  | Span & { readonly type: "regex"; readonly pattern: string }
  | Span & { readonly type: "quote"; readonly form: Form };

const MAX_LINE_TEXT = 240;

/** A named text, which turns offsets into locations. */
export class Source {
  constructor(readonly name: string, readonly text: string) {}

  locate({ start, end }: Span): Location {
    const { line, column } = lineColumn(this.text, start);
    const startByte = utf8Length(this.text.slice(0, start));
    const lineStart = start === 0 ? 0 : this.text.lastIndexOf("\n", start - 1) + 1;
    return {
      source: this.name,
      line,
      column,
      startByte,
      endByte: startByte + utf8Length(this.text.slice(start, end)),
      lineText: this.text.slice(lineStart, lineStart + MAX_LINE_TEXT).split(/\r?\n/, 1)[0],
    };
  }

  /** The text of `span`, with plain line ends. */
  slice({ start, end }: Span): string {
    return this.text.slice(start, end).replaceAll("\r\n", "\n");
  }

  error(at: Span, kind: ErrorKind, message: string, details?: LispError["details"]): LispError {
    const error = new LispError(kind, message, details);
    error.location = this.locate(at);
    return error;
  }
}

/** The name of a symbol form. */
export function symbolName(form: Form | undefined): string | undefined {
  return form?.type === "symbol" ? form.name : undefined;
}

/** The name of a keyword form. */
export function keywordName(form: Form | undefined): string | undefined {
  return form?.type === "literal" && form.value instanceof Keyword ? form.value.name : undefined;
}

/** The text of a string form. */
export function stringValue(form: Form | undefined): string | undefined {
  return form?.type === "literal" && typeof form.value === "string" ? form.value : undefined;
}

/** The name of the symbol that a list starts with. */
export function headName(form: Form | undefined): string | undefined {
  return form?.type === "list" ? symbolName(form.items[0]) : undefined;
}

/** Items two at a time. An odd one at the end is left out. */
export function pairs<T>(items: readonly T[]): [T, T][] {
  const found: [T, T][] = [];
  for (let i = 0; i + 1 < items.length; i += 2) found.push([items[i], items[i + 1]]);
  return found;
}

/** Visits a form and those inside it, except inside any for which `visit` gives false. */
export function walk(form: Form, visit: (form: Form) => boolean): void {
  if (visit(form) && "items" in form) { for (const item of form.items) walk(item, visit); }
}
