/** V8's engine cannot be interrupted, so it gets only searches whose steps have a small bound. */

import type { Meter } from "./backtracker.ts";
import { ANY_CHARACTER } from "./classes.ts";
import { costForLength, costForText } from "./cost.ts";
import { lengthRange, type Match, type Node, splitsPair } from "./tree.ts";
import { Trial } from "./trial.ts";

/** The next match from an offset. Undefined when V8 gives up, as it does when its stack is full. */
type Search = (from: number) => Match | null | undefined;

/** A text of this length is worth measuring, and is searched this many positions at a time. */
const WINDOW = 4096;

/** The steps of one uninterruptible call: a fraction of a second of V8's time. */
const MAX_RISK = 4e8;

/** V8 interprets, several times more slowly, until it meets a long text. */
const MAX_SHORT_TEXT_RISK = 5e7;

/** Each method tells `risk` the bound beforehand, and gives undefined for work that it declines. */
export class NativeSearch {
  private readonly consumes: boolean;
  /** The bound on one attempt, by the number of bits in the text's length. */
  private readonly costs: number[] = new Array(33).fill(0);
  private windowed: RegExp | undefined;
  private trial: Trial | undefined;

  /** @param regex `root`, as V8 matches it. */
  constructor(
    private readonly root: Node,
    private readonly regex: RegExp,
    private readonly anchored: boolean,
  ) {
    this.consumes = lengthRange(root)[0] > 0;
  }

  /** The first match in `text`. */
  find(text: string, risk: Meter): Match | null | undefined {
    if (text.length >= WINDOW) return this.openLong(text, risk)?.(0);
    const fits = this.fitsShort(text, risk) || this.passesTrial(text, risk);
    return fits ? execute(this.regex, text, 0) : undefined;
  }

  /** The means to find every match in `text`. */
  open(text: string, risk: Meter): Search | undefined {
    if (text.length >= WINDOW) return this.openLong(text, risk);
    return this.fitsShort(text, risk) ? (from) => execute(this.regex, text, from) : undefined;
  }

  /** What `work` makes of a short `text` with the global regex, in one call of V8's. */
  atOnce<T>(text: string, risk: Meter, work: (regex: RegExp) => T): T | undefined {
    // Empty matches need the care that `execute` takes.
    if (!this.consumes || text.length >= WINDOW || !this.fitsShort(text, risk)) return undefined;
    try {
      return work(this.regex);
    } catch {
      return undefined;
    }
  }

  private attemptCost(text: string): number {
    const bits = bitsOf(text);
    return this.costs[bits] ||= costForLength(this.root, 2 ** bits);
  }

  private attempts(text: string): number {
    return this.anchored ? 1 : text.length + 1;
  }

  private fitsShort(text: string, risk: Meter): boolean {
    return takesShortRisk(this.attemptCost(text) * this.attempts(text), risk);
  }

  private passesTrial(text: string, risk: Meter): boolean {
    const trial = this.trial ??= new Trial(this.root, this.regex.flags);
    return takesShortRisk(2 * trial.cost(bitsOf(text)), risk) && trial.passes(text);
  }

  private openLong(text: string, risk: Meter): Search | undefined {
    const { regex } = this;
    const attempts = this.attempts(text);
    let cost = this.attemptCost(text);
    if (cost * attempts > MAX_RISK) cost = costForText(this.root, text);
    if (cost * attempts <= MAX_RISK) {
      risk(cost * attempts);
      return (from) => execute(regex, text, from);
    }
    if (!(cost * WINDOW <= MAX_RISK)) return undefined;
    const windowed = this.windowed ??= new RegExp(
      `${ANY_CHARACTER}{0,${WINDOW}}?(${regex.source})`,
      regex.flags.replace("g", "y"),
    );
    return (from) => {
      for (; from <= text.length; from += WINDOW) {
        risk(cost * WINDOW);
        const found = execute(windowed, text, from);
        if (found === undefined) return undefined;
        if (found === null) continue;
        const match = found.slice(1) as Match;
        match.index = windowed.lastIndex - match[0].length;
        return match;
      }
      return null;
    };
  }
}

function bitsOf(text: string): number {
  return 32 - Math.clz32(text.length);
}

function takesShortRisk(steps: number, risk: Meter): boolean {
  if (!(steps <= MAX_SHORT_TEXT_RISK)) return false;
  risk(steps);
  return true;
}

function execute(native: RegExp, text: string, from: number): Match | null | undefined {
  try {
    native.lastIndex = from;
    let match = native.exec(text);
    // V8 can find an empty match between the halves of one character.
    while (match?.[0] === "" && splitsPair(text, match.index)) {
      native.lastIndex = match.index + 1;
      match = native.exec(text);
    }
    return match;
  } catch {
    return undefined;
  }
}
