/** Positions in JSON text: what is wrong where, and where a path leads. Used only off the fast path. */

import { createScanner, printParseErrorCode, visit } from "jsonc-parser";

/** The keys and indexes that lead to a value. */
export type JsonPath = readonly (string | number)[];

/** Why a text is not strict JSON. The message never quotes the text. */
export class JsonError extends Error {
  constructor(
    readonly reason: "syntax" | "comment" | "trailing_comma" | "duplicate_key" | "depth" | "number",
    message: string,
    /** In UTF-16 code units. */
    readonly offset: number,
    /** For a duplicate key, the path of the object that holds it. */
    readonly path: JsonPath = [],
  ) {
    super(message);
  }

  /** What to do about it in a file. */
  get remedy(): string {
    return this.reason === "comment" || this.reason === "trailing_comma"
      ? "Remove it, or give the file a name that ends in .jsonc."
      : "Correct the JSON there.";
  }
}

const FAULTS: Readonly<Record<string, string>> = {
  InvalidSymbol: "expected a JSON value; text and keys need straight double quotes",
  InvalidNumberFormat: "a number is malformed",
  PropertyNameExpected: "expected a key in double quotes",
  ValueExpected: "expected a value",
  ColonExpected: "expected a colon",
  CommaExpected: "expected a comma",
  CloseBraceExpected: "expected a closing brace",
  CloseBracketExpected: "expected a closing bracket",
  EndOfFileExpected: "expected nothing after the first value",
  UnexpectedEndOfComment: "a comment is never closed",
  UnexpectedEndOfString: "a string is not closed on its line",
  UnexpectedEndOfNumber: "a number is incomplete",
  InvalidUnicode: "a \\u escape needs four hex digits",
  InvalidEscapeCharacter: "a string has an unknown escape; write a backslash as \\\\",
  InvalidCharacter: "a string holds a raw control character; write a tab as \\t",
};

/** The first fault of a text that is known to have one. */
export function diagnose(text: string): JsonError {
  const open: Set<string>[] = [];
  let comma = -1;
  try {
    visit(text, {
      onObjectBegin: () => void open.push(new Set()),
      onObjectEnd: () => void open.pop(),
      onSeparator: (character, offset) => void (character === "," && (comma = offset)),
      onObjectProperty(key, offset, _length, _line, _column, path) {
        const keys = open.at(-1)!;
        if (keys.has(key)) {
          throw new JsonError("duplicate_key", "a key appears twice in one object", offset, path());
        }
        keys.add(key);
      },
      onError(code, offset) {
        const name = printParseErrorCode(code);
        if (name === "InvalidCommentToken") {
          throw new JsonError("comment", "JSON has no comments", offset);
        }
        if (comma >= 0 && /^,\s*[\]}]$/.test(text.slice(comma, offset + 1))) {
          throw new JsonError("trailing_comma", "JSON allows no comma after the last item", comma);
        }
        throw new JsonError("syntax", FAULTS[name], offset);
      },
    }, { disallowComments: true });
  } catch (error) {
    if (error instanceof JsonError) return error;
    // Mismatched brackets can hide deep nesting from the depth check.
    if (!(error instanceof RangeError)) throw error;
  }
  return new JsonError("syntax", "the text is not JSON", 0);
}

/** `text` with comments and trailing commas turned into spaces, so that offsets stay as they are. */
export function blankComments(text: string): string {
  const scanner = createScanner(text);
  const pieces: string[] = [];
  let [previous, comma] = ["", -1];
  for (let start = 0; start < text.length; start = scanner.getPosition()) {
    scanner.scan();
    const token = text.slice(start, scanner.getPosition());
    const isComment = /^\/[/*]/.test(token) && !scanner.getTokenError();
    pieces.push(isComment ? token.replace(/[^\r\n]/g, " ") : token);
    if (isComment || !token.trim()) continue;
    if (comma >= 0 && (token === "]" || token === "}")) pieces[comma] = " ";
    comma = token === "," && previous !== "[" && previous !== "{" ? pieces.length - 1 : -1;
    previous = token;
  }
  return pieces.join("");
}

/** The offset of the member or item at `path`, or of its nearest ancestor that exists. */
export function locate(text: string, path: JsonPath): number {
  let [best, found] = [-1, 0];
  const consider = (at: JsonPath, offset: number): boolean => {
    const onPath = at.length <= path.length && at.every((step, i) => `${step}` === `${path[i]}`);
    if (onPath && at.length > best) [best, found] = [at.length, offset];
    return onPath;
  };
  const onBegin = (offset: number, _n: number, _l: number, _c: number, at: () => JsonPath) =>
    consider(at(), offset);
  visit(text, {
    onObjectBegin: onBegin,
    onArrayBegin: onBegin,
    // Without these the visitor never resumes after a subtree that `onBegin` declined.
    onObjectEnd: () => {},
    onArrayEnd: () => {},
    onObjectProperty: (key, offset, _n, _l, _c, at) => void consider([...at(), key], offset),
    onLiteralValue: (_value, offset, _n, _l, _c, at) => void consider(at(), offset),
  }, { allowTrailingComma: true });
  return found;
}

/** `path` as a JSON Pointer. */
export function pointer(path: JsonPath): string {
  return path.map((step) => `/${`${step}`.replaceAll("~", "~0").replaceAll("/", "~1")}`).join("");
}
