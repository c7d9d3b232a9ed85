import { FUEL, spend } from "../runtime/machine.ts";
import type { Span } from "../syntax/form.ts";
import { Keyword, propertyName } from "../values/keyword.ts";
import type { Value } from "../values/types.ts";
import { Frame } from "./frame.ts";
import type { Operand } from "./inline.ts";
import type { Local, Routine } from "./ir.ts";
import { constantName, MAX_INLINING, MAX_OPTIMIZED } from "./load.ts";

/**
 * - `leaf`: bounded work with no calls of other Lisp functions, as plain code.
 * - `attempt`: plain code that is abandoned if it needs to pause.
 * - `steps`: a generator.
 */
export type Mode = "leaf" | "attempt" | "steps";

/** The source of a function, and what it needs to be loaded. */
export interface Written {
  readonly source: string;
  readonly constants: unknown[];
  /** V8 must not optimize it. */
  readonly isLarge: boolean;
  readonly hasLoops: boolean;
}

/** Statements that count as one unit of fuel. */
const STATEMENTS_PER_UNIT = 16;
/** V8 takes quadratic time to compile a function of many variables, so the rest go in an array. */
const MAX_VARIABLES = 400;
/** Calls of a function with more variables may not nest as deeply as others. */
const LARGE_FRAME = 100;

/**
 * The text of one JavaScript function. Names are generated and constants other than small integers
 * travel in a table, so no text of the program becomes source.
 */
export class Writer {
  protected readonly lines: string[] = [];
  private readonly constants = new Map<unknown, string>();
  private readonly variables: string[] = [];
  private readonly names = new Map<Local, Operand>();
  private spilled = 0;
  /** The variables made inside the current outermost loop, and the most that any loop had. */
  private loopSize = 0;
  private largestLoop = 0;
  private readonly places: Span[];
  protected readonly frame = new Frame();
  private readonly proxies = new Map<object, object>();

  /**
   * @param isOften Whether it may be called often. If not, only its loops have fast paths.
   * @param inlines Whether it may have any, and calls that V8 could inline.
   */
  constructor(
    private readonly routine: Routine,
    protected readonly mode: Mode,
    private readonly isOften: boolean,
    protected readonly inlines: boolean,
  ) {
    this.places = [routine.at];
  }

  /** Writes what comes before the body. */
  protected begin(): void {
    const { routine, mode, frame } = this;
    routine.params.forEach((local, i) => {
      this.names.set(local, { code: `v${i}`, isCounted: true });
      frame.hold(`v${i}`);
    });
    const captured = [...routine.captures.locals];
    captured.forEach((local, i) =>
      this.names.set(local, { ...this.assign(`this.captured[${i}]`), isCounted: true })
    );
    if (captured.length > 0) frame.hold("this");
    this.lines.push("spend(cost);");
    if (mode === "steps") this.lines.push("if(m.due)yield;");
  }

  /** Wraps up what was written, unless it has fast paths and is too large for them. */
  protected end(result: string): Written | undefined {
    const { routine, mode, frame } = this;
    const params = routine.params.map((_, i) => `v${i}`);
    const size = this.variables.length + this.spilled;
    const repeated = routine.runsOnce ? this.largestLoop : size;
    if (this.inlines && repeated > MAX_INLINING) return undefined;
    if (this.largestLoop > MAX_OPTIMIZED) {
      const message = "a loop here is too long; move parts of its body into functions";
      throw routine.source.error(routine.at, "invalid_form", message);
    }
    if (mode === "steps" && size > LARGE_FRAME) this.lines.unshift(`checkDepth(${size});`);
    let body = `${this.lines.join("\n")}\n${frame.used ? "m.top=base;" : ""}return ${result};`;
    if (mode !== "attempt") {
      body = `try{${body}}catch(e){throw trace(e,${this.table(routine)},${
        this.table(this.places)
      }[p]);}`;
    }
    const locals = ["p=0", ...this.variables];
    if (this.spilled > 0) locals.push(`s=new Array(${this.spilled})`);
    if (frame.used) locals.push("base=m.top");
    const args = params.length > 2 ? `v0,v1,[${params}]` : params;
    const enter = mode === "attempt" ? `if(!m.attempting)return attempt(this,${args});` : "";
    const cost = Math.min(Math.ceil(this.lines.length / STATEMENTS_PER_UNIT), FUEL / 2);
    const source = `"use strict";const cost=${cost};` +
      `return (function${
        mode === "steps" ? "*" : ""
      }(${params}){${enter}let ${locals};\n${body}});`;
    const constants = [...this.constants.keys()];
    return { source, constants, isLarge: repeated > MAX_OPTIMIZED, hasLoops: this.largestLoop > 0 };
  }

  /** Whether the code being written should have fast paths. */
  protected get isHot(): boolean {
    return this.inlines && (this.isOften || this.frame.loops > 0);
  }

  protected table(value: unknown): string {
    let name = this.constants.get(value);
    if (!name) this.constants.set(value, name = constantName(this.constants.size));
    return name;
  }

  /** The name by which to call `run`. V8 inlines no call of a proxy. */
  protected target(run: object): string {
    if (!this.inlines && !this.proxies.has(run)) this.proxies.set(run, new Proxy(run, {}));
    return this.table(this.proxies.get(run) ?? run);
  }

  protected constant(value: Value): Operand {
    const isCounted = true;
    if (value === null || typeof value === "boolean") {
      return { code: String(value), atom: true, isCounted };
    }
    if (typeof value === "number" && (value | 0) === value) {
      return { code: `(${value})`, small: true, isCounted };
    }
    const code = this.table(value);
    const name = value instanceof Keyword ? value.name : value;
    if (typeof name !== "string") return { code, isCounted };
    return {
      code,
      atom: true,
      isCounted,
      keyword: value instanceof Keyword,
      member: name in Object.prototype ? undefined : () => this.table(propertyName(name)),
    };
  }

  /** The value of a local that is in scope. */
  protected read(local: Local): Operand {
    return this.names.get(local)!;
  }

  /** A new variable for `local`. */
  protected variable(local: Local): string {
    const code = this.temporary();
    this.names.set(local, { code });
    return code;
  }

  protected temporary(): string {
    spend(8);
    this.loopSize = this.frame.loops > 0 ? this.loopSize + 1 : 0;
    this.largestLoop = Math.max(this.largestLoop, this.loopSize);
    if (this.variables.length === MAX_VARIABLES) return `s[${this.spilled++}]`;
    const name = `t${this.variables.length}`;
    this.variables.push(name);
    return name;
  }

  /** Notes the place to blame for an error. A failed attempt is run again to find it. */
  protected place(at: Span): void {
    if (this.mode !== "attempt") this.lines.push(`p=${this.places.push(at) - 1};`);
  }

  protected assign(expression: string, at?: Span): Operand {
    const code = this.temporary();
    if (at) this.place(at);
    this.lines.push(`${code}=${expression};`);
    return { code };
  }

  /** No variable changes while a binding of it is in scope, so the binding needs none of its own. */
  protected bind(local: Local, value: Operand): void {
    this.names.set(local, value);
    if (!value.isCounted) this.frame.hold(value.code, local);
  }

  protected register(): void {
    this.lines.push(this.frame.register());
  }
}
