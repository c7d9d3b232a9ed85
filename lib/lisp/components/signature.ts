/** A type in a signature. */
export type Type =
  & { readonly optional: boolean }
  & (
    | { readonly kind: Primitive }
    | { readonly kind: "list"; readonly item: Type }
    | { readonly kind: "fields"; readonly fields: readonly Field[] }
  );

interface Field {
  readonly name: string;
  readonly type: Type;
}

export interface Signature {
  readonly params: readonly Field[];
  readonly output: Type;
}

const PRIMITIVES = ["string", "int", "float", "bool", "keyword", "datetime", "map", "any"] as const;
export type Primitive = typeof PRIMITIVES[number];

const MAX_DEPTH = 32;

/** Why a signature could not be read. */
export class SignatureError extends Error {}

class Parser {
  private readonly tokens: string[];
  private index = 0;

  constructor(text: string) {
    this.tokens = text.match(/->|[()[\]{}?]|:?[^\s,()[\]{}?:]+?(?=->|[\s,()[\]{}?:]|$)|:/g) ?? [];
  }

  signature(): Signature {
    if (!this.accept("(")) return { params: [], output: this.type(0) };
    const params = this.fields(")", 0);
    if (!this.accept("->")) throw this.expected("-> and a result type");
    return { params, output: this.type(0) };
  }

  type(depth: number): Type {
    if (depth > MAX_DEPTH) throw new SignatureError(`types may nest at most ${MAX_DEPTH} deep`);
    if (this.accept("{")) {
      return { kind: "fields", fields: this.fields("}", depth + 1), optional: this.accept("?") };
    }
    if (this.accept("[")) {
      const empty = this.tokens[this.index] === "]";
      const item: Type = empty ? { kind: "any", optional: false } : this.type(depth + 1);
      if (!this.accept("]")) throw this.expected("] after the one item type");
      return { kind: "list", item, optional: this.accept("?") };
    }
    const kind = this.accept(":boolean")
      ? "bool"
      : PRIMITIVES.find((name) => this.accept(`:${name}`));
    if (!kind) throw this.expected(`[type], {field type} or one of :${PRIMITIVES.join(" :")}`);
    return { kind, optional: this.accept("?") };
  }

  finish<T>(parsed: T): T {
    if (this.index < this.tokens.length) throw this.expected("the end");
    return parsed;
  }

  private fields(close: string, depth: number): Field[] {
    const fields = new Map<string, Field>();
    while (!this.accept(close)) {
      const name = /^:?([a-zA-Z_\xc0-\uffff][\w\xc0-\uffff-]*)$/.exec(this.tokens[this.index] ?? "")
        ?.[1];
      if (!name) throw this.expected(`a name or ${close}`);
      this.index++;
      const normalized = name.replaceAll("-", "_");
      if (fields.has(normalized)) throw new SignatureError(`${name} is declared twice`);
      fields.set(normalized, { name, type: this.type(depth) });
    }
    return [...fields.values()];
  }

  private accept(token: string): boolean {
    if (this.tokens[this.index] !== token) return false;
    this.index++;
    return true;
  }

  private expected(what: string): SignatureError {
    return new SignatureError(`expected ${what}, found ${this.tokens[this.index] ?? "the end"}`);
  }
}

/** Reads `(name type, …) -> type`, or a result type alone. */
export function parseSignature(text: string): Signature {
  const parser = new Parser(text);
  return parser.finish(parser.signature());
}

/** Reads one type. */
export function parseType(text: string): Type {
  const parser = new Parser(text);
  return parser.finish(parser.type(0));
}
