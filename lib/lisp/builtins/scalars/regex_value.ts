import {
  charge,
  chargeItems,
  detached,
  LispError,
  Opaque,
  preview,
  spend,
  type Value,
  wrongType,
} from "../../core.ts";
import {
  type Budget,
  compileRegex,
  type Match,
  type Matcher,
  type Matches,
  RegexError,
} from "../../regex/mod.ts";

const FUEL_BUDGET: Budget = { spend, risk: (steps) => spend(steps >>> 11) };

/** A regex as a value. Its searches spend fuel and throw Lisp errors. */
export class Regex extends Opaque {
  readonly type = "regex";
  readonly matcher: Matcher;

  constructor(readonly source: string) {
    super();
    spend(source.length * 32);
    try {
      this.matcher = compileRegex(source);
    } catch (error) {
      throw this.explain(error);
    }
  }

  /** The first match; with `whole`, only one that covers all of `text`. */
  find(text: string, whole = false): Match | null {
    spend(text.length >>> 2);
    try {
      return (whole ? this.matcher.whole : this.matcher).find(text, FUEL_BUDGET);
    } catch (error) {
      throw this.explain(error);
    }
  }

  findAll(text: string): Matches {
    spend(text.length >>> 2);
    const next = this.matcher.findAll(text, FUEL_BUDGET);
    return () => {
      spend(8);
      try {
        return next();
      } catch (error) {
        throw this.explain(error);
      }
    };
  }

  /** `text` with a `replacement` that has no `$` for every match, if there is a quick way. */
  replaceQuickly(text: string, replacement: string): string | undefined {
    return this.atOnce(text, (regex) => text.replace(regex, replacement));
  }

  /** The text of every match, if the regex has no groups and there is a quick way. */
  matchQuickly(text: string): string[] | undefined {
    return this.partsQuickly(text, (regex) => text.match(regex) ?? []);
  }

  /** Likewise, the text around the matches. */
  splitQuickly(text: string): string[] | undefined {
    return this.partsQuickly(text, (regex) => text.split(regex));
  }

  private partsQuickly(text: string, work: (regex: RegExp) => string[]): string[] | undefined {
    const parts = this.matcher.pattern.groupCount === 0 ? this.atOnce(text, work) : undefined;
    if (parts === undefined) return undefined;
    charge(parts.length * 24 + text.length);
    for (let i = 0; i < parts.length; i++) parts[i] = detached(parts[i], text);
    return parts;
  }

  private atOnce<T>(text: string, work: (regex: RegExp) => T): T | undefined {
    spend(text.length >>> 2);
    return this.matcher.native?.atOnce(text, FUEL_BUDGET.risk, work);
  }

  print(): string {
    return `#"${this.source.replace(/\\.|"/gs, (found) => found === '"' ? '\\"' : found)}"`;
  }

  override text(): string {
    return this.source;
  }

  override bytes(): number {
    return 256 + 64 * this.source.length;
  }

  private explain(error: unknown): unknown {
    if (!(error instanceof RegexError)) return error;
    const shown = `the regex ${preview(this, 80).text}`;
    return error.kind === "syntax"
      ? new LispError("runtime_error", `${shown} is not valid: ${error.message}`)
      : new LispError("timeout", `${shown} was stopped: ${error.message}`, { limit: "regex" });
  }
}

/** `value`, which `who` needs to be a regex. */
export function asRegex(value: Value, who: string): Regex {
  if (value instanceof Regex) return value;
  throw wrongType(who, 'a regex such as #"\\d+" (re-pattern makes one from a string)', value);
}

/** A match in `text` as Clojure gives it: its text, or with groups a vector of that and each group. */
export function matchValue(match: Match | null, text: string): Value {
  if (match === null) return null;
  chargeItems(match.length * 3 + (match[0].length >>> 2));
  if (match.length === 1) return detached(match[0], text);
  const groups = new Array<Value>(match.length);
  for (let i = 0; i < match.length; i++) {
    const group = match[i];
    if (group !== undefined) charge(group.length);
    groups[i] = group === undefined ? null : detached(group, text);
  }
  return groups;
}
