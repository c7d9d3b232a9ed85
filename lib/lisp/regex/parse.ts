import * as classes from "./classes.ts";
import { type CharSet, charSet, literal, type Node, type Pattern, RegexError } from "./tree.ts";

/** Whose syntax a pattern is written in. */
export type Dialect = "java" | "ecmascript";

const MAX_LENGTH = 100_000;
const MAX_DEPTH = 100;
const CONTROLS: Record<string, number> = { t: 9, n: 10, f: 12, r: 13 };

/** Parses `source`, or throws a {@linkcode RegexError} that says what is wrong and where. */
export function parsePattern(source: string, dialect: Dialect): Pattern {
  if (source.length > MAX_LENGTH) {
    throw new RegexError("syntax", `a pattern may have at most ${MAX_LENGTH} characters`);
  }
  return new Parser(source, dialect === "java").parse();
}

class Parser {
  private at = 0;
  private depth = 0;
  private flags = "";
  private quoting = false;
  private groupCount = 0;
  private readonly names = new Map<string, number>();
  private readonly sets = new Map<string, CharSet>();

  constructor(private readonly source: string, private readonly java: boolean) {}

  parse(): Pattern {
    const root = this.choice();
    if (this.at < this.source.length) this.fail("unmatched ); write \\) for the character");
    return { root, groupCount: this.groupCount, names: this.names };
  }

  private fail(problem: string): never {
    throw new RegexError("syntax", `${problem} (at index ${this.at})`);
  }

  /** Consumes `syntax` if it comes next, outside `\Q...\E`. */
  private eat(syntax: string): boolean {
    const found = !this.quoting && this.source.startsWith(syntax, this.at);
    if (found) this.at += syntax.length;
    return found;
  }

  private scan(sticky: RegExp): RegExpExecArray | null {
    sticky.lastIndex = this.at;
    const found = this.quoting ? null : sticky.exec(this.source);
    if (found) this.at = sticky.lastIndex;
    return found;
  }

  private take(): number {
    const code = this.source.codePointAt(this.at) ?? this.fail("the pattern ends too early");
    this.at += code > 0xffff ? 2 : 1;
    return code;
  }

  /** Passes quote marks and, under `(?x)`, blanks and comments. Tells whether anything is left. */
  private more(): boolean {
    while (this.java) {
      if (this.source.startsWith(this.quoting ? "\\E" : "\\Q", this.at)) {
        this.quoting = !this.quoting;
        this.at += 2;
      } else if (!this.flags.includes("x") || !this.scan(/[ \t-\r]+|#.*/y)) break;
    }
    return this.at < this.source.length;
  }

  private nested<T>(parse: () => T): T {
    if (++this.depth > MAX_DEPTH) this.fail(`brackets may nest at most ${MAX_DEPTH} deep`);
    const result = parse();
    this.depth--;
    return result;
  }

  private choice(): Node {
    const options = [this.sequence()];
    while (this.eat("|")) options.push(this.sequence());
    return options.length === 1 ? options[0] : { type: "choice", options };
  }

  private sequence(): Node {
    const items: Node[] = [];
    while (this.more() && (this.quoting || !"|)".includes(this.source[this.at]))) {
      const flags = this.scan(/\(\?([idmsuxU]*)(?:-([idmsuxU]*))?\)/y);
      if (flags) this.switchFlags(flags);
      else items.push(this.quantified(this.atom()));
    }
    return items.length === 1 ? items[0] : { type: "sequence", items };
  }

  private switchFlags([, on, off = ""]: RegExpExecArray): void {
    this.flags = [...new Set(this.flags + on)].filter((flag) => !off.includes(flag)).join("");
  }

  private quantified(body: Node): Node {
    const found = this.more() && this.scan(/[*+?]|\{(\d+)(,(\d*))?\}/y);
    if (!found) return body;
    const [symbol, low, comma, high] = found;
    const min = low ? Number(low) : symbol === "+" ? 1 : 0;
    const max = high ? Number(high) : low && !comma ? min : symbol === "?" ? 1 : Infinity;
    if (min > max || min >= 2 ** 31) this.fail(`${symbol} is not a valid count`);
    const repeat: Node = { type: "repeat", body, min, max, lazy: this.eat("?") };
    return this.java && !repeat.lazy && this.eat("+") ? { type: "atomic", body: repeat } : repeat;
  }

  private atom(): Node {
    if (this.eat("(")) return this.nested(() => this.group());
    if (this.eat("[")) return this.set(this.charClass());
    if (this.eat("^")) return classes.lineStart(this.flags);
    if (this.eat("$")) {
      const strict = !this.java && !this.flags.includes("m");
      return strict ? classes.TEXT_END : classes.lineEnd(this.flags);
    }
    if (this.eat(".")) {
      const java = this.java || this.flags.includes("s");
      return this.set(java ? classes.dot(this.flags) : "[^\\n\\r\\u{2028}\\u{2029}]");
    }
    const stray = this.scan(this.java ? /[*+?{]/y : /[*+?]/y)?.[0];
    if (stray) this.fail(`${stray} repeats nothing; write \\${stray} for the character`);
    if (!this.eat("\\")) return this.character(this.take());
    const escaped = this.anchor() ?? this.backref() ?? this.escape();
    if (typeof escaped === "number") return this.character(escaped);
    return typeof escaped === "string" ? this.set(escaped) : escaped;
  }

  private character(code: number): Node {
    if (!this.flags.includes("i")) return literal(code);
    return this.set(`[${classes.range(code, code, this.flags)}]`);
  }

  private set(members: string): CharSet {
    const source = this.flags.includes("i") && /u/i.test(this.flags) ? `(?i:${members})` : members;
    if (!this.sets.has(source)) this.sets.set(source, charSet(source));
    return this.sets.get(source)!;
  }

  private group(): Node {
    const outerFlags = this.flags;
    const body = () => {
      const node = this.choice();
      if (!this.eat(")")) this.fail("unclosed group; write \\( for the character");
      this.flags = outerFlags;
      return node;
    };
    const flags = this.scan(/\?([idmsuxU]*)(?:-([idmsuxU]*))?:/y);
    if (flags) {
      this.switchFlags(flags);
      return { type: "sequence", items: [body()] };
    }
    const look = this.scan(/\?(<?)([=!])/y);
    if (look) return { type: "look", behind: !!look[1], negated: look[2] === "!", body: body() };
    if (this.java && this.eat("?>")) return { type: "atomic", body: body() };
    const name = this.scan(/\?<([A-Za-z_$][\w$]*)>/y)?.[1];
    if (!name && this.eat("?")) this.fail("unknown kind of group; a named one is (?<name>...)");
    if (name && this.java && this.names.has(name)) this.fail(`two groups are named ${name}`);
    const index = ++this.groupCount;
    if (name) this.names.set(name, index);
    return { type: "group", index, body: body() };
  }

  private anchor(): Node | undefined {
    const letter = this.scan(this.java ? /[bB](?!\{g)|[AzZR]/y : /[bB]/y)?.[0];
    if (letter === "A") return classes.TEXT_START;
    if (letter === "z") return classes.TEXT_END;
    if (letter === "Z") return classes.lineEnd(this.flags.replace("m", ""));
    if (letter === "R") return new Parser("\\r\\n|\\v", true).choice();
    return letter === undefined ? undefined : classes.wordBoundary(letter, this.flags);
  }

  private backref(): Node | undefined {
    const found = this.scan(/[1-9]|k<([\w$]+)>/y);
    if (!found) return undefined;
    const [digit, name] = found;
    let index = name ? this.names.get(name) ?? this.fail(`no group is named ${name}`) : +digit;
    // A further digit belongs to the number only while that names a group.
    while (!name && index * 10 + parseInt(this.source[this.at]) <= this.groupCount) {
      index = index * 10 + this.take() - 48;
    }
    const ignoreCase = this.flags.includes("i");
    return { type: "backref", index, ignoreCase, emptyIfUnset: !this.java };
  }

  /** What follows a backslash: a code point, or the source of a class. */
  private escape(): number | string {
    const pair = this.scan(/u(d[89ab][\da-f]{2})\\u(d[c-f][\da-f]{2})/iy);
    if (pair) {
      return String.fromCharCode(parseInt(pair[1], 16), parseInt(pair[2], 16)).codePointAt(0)!;
    }
    const hex = this.scan(
      /x[\da-fA-F]{2}|u[\da-fA-F]{4}|[xu]\{0*(?:10|[\da-fA-F])?[\da-fA-F]{1,4}\}/y,
    );
    if (hex) return parseInt(hex[0].replace(/^.\{?/, ""), 16);
    const octal = this.scan(this.java ? /0[0-3]?[0-7]{1,2}/y : /0[0-7]{0,2}/y);
    if (octal) return parseInt(octal[0], 8);
    if (this.eat("c")) return this.java ? this.take() ^ 64 : this.take() % 32;
    const named = this.scan(/([pP])(?:\{([^}]*)\}|(\w))/y);
    if (named) {
      const members = classes.property(named[2] ?? named[3], this.java ? this.flags : "U") ??
        this.fail(`unknown character property \\${named[0].slice(0, 40)}`);
      return `[${named[1] === "P" ? "^" : ""}${members}]`;
    }
    const code = this.take();
    const letter = String.fromCodePoint(code);
    if (!/[a-zA-Z\d]/.test(letter)) return code;
    if (!this.java) {
      if (/[dsw]/i.test(letter)) return `\\${letter}`;
      return { ...CONTROLS, b: 8, v: 11 }[letter] ?? code;
    }
    return { ...CONTROLS, a: 7, e: 27 }[letter] ?? classes.shorthand(letter, this.flags) ??
      this.fail(`\\${letter} is not a supported escape`);
  }

  /** The source of the class whose `[` was just consumed. */
  private charClass(): string {
    const negation = this.eat("^") ? "^" : "";
    const operands = [""];
    // In Java a `]` that comes first is a member.
    for (let first = this.java;; first = false) {
      if (!this.more()) this.fail("unclosed character class; write \\[ for the character");
      if (!first && this.eat("]")) break;
      if (this.java && this.eat("&&")) operands.push("");
      else operands[operands.length - 1] += this.classItem();
    }
    const parts = operands.filter((members) => members !== "");
    if (parts.length === 0) return negation ? classes.ANY_CHARACTER : "[]";
    return `[${negation}${parts.length === 1 ? parts[0] : `[${parts.join("]&&[")}]`}]`;
  }

  private classItem(): string {
    if (this.java && this.eat("[")) return this.nested(() => this.charClass());
    const member = () => this.eat("\\") ? this.escape() : this.take();
    const low = member();
    if (typeof low === "string") return low.replace(/^\[(?!\^)(.*)\]$/, "$1");
    const isRange = this.more() && this.scan(this.java ? /-(?![[\]])/y : /-(?!\]|\\[dswDSW])/y);
    const high = isRange && this.more() ? member() : low;
    if (typeof high === "string" || high < low) {
      this.fail("invalid range; write \\- for the character");
    }
    return classes.range(low, high, this.flags);
  }
}
