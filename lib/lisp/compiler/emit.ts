import { apply, pending } from "../runtime/call.ts";
import { Closure, Code } from "../runtime/closure.ts";
import { Global, readCell } from "../runtime/globals.ts";
import type { Callee, Value } from "../values/types.ts";
import { inline, isTest, type Operand } from "./inline.ts";
import { load, loadCold } from "./load.ts";
import {
  ALLOCATES,
  type FnNode,
  GROWS,
  type Node,
  type NodeOf,
  type Routine,
  traits,
  UNBOUNDED,
} from "./ir.ts";
import { optimize } from "./optimize/mod.ts";
import { type Mode, Writer, type Written } from "./writer.ts";

const NIL: Operand = { code: "null", atom: true, isCounted: true };
const NOTHING: readonly Value[] = [];

/** Writes the nodes of one routine as JavaScript statements. */
class Emitter extends Writer {
  private readonly labels = new Map<object, string>();

  /** The routine with `body`, or nothing if that is too large to have fast paths. */
  build(body: Node): Written | undefined {
    this.begin();
    return this.end(this.emit(body).code);
  }

  private emit(node: Node): Operand {
    switch (node.op) {
      case "constant":
        return this.constant(node.value);
      case "local":
        this.frame.use(node.local);
        return this.read(node.local);
      case "cell":
        if (node.cell.value !== undefined) return this.constant(node.cell.value);
        return this.assign(`${this.target(readCell)}(${this.table(node.cell)})`, node.at);
      case "global": {
        const reference = new Global(node.name, node.builtin);
        if (!this.inlines) return this.assign(`${this.target(() => reference.read())}()`, node.at);
        const global = this.table(reference);
        if (!this.isHot) return this.assign(`${global}.read()`, node.at);
        return this.assign(`${global}.epoch===m.epoch?${global}.value:${global}.read()`, node.at);
      }
      case "do": {
        const { size } = this.frame;
        const result = node.body.reduce((_, step) => this.emit(step), NIL);
        this.frame.release(size);
        return result;
      }
      case "bind":
        this.bind(node.local, this.emit(node.value));
        return NIL;
      case "letfn":
        return this.letfn(node);
      case "fn":
        return this.assign(
          this.closure(
            node,
            traits(node) & GROWS ? `[${this.captures(node)}]` : this.table(NOTHING),
          ),
        );
      case "if":
        return this.branch(node);
      case "call":
        return this.call(node);
      case "operation":
        return this.operation(node);
      case "loop":
        return this.loop(node);
      case "recur": {
        const names = node.target.locals.map((local) => this.read(local).code);
        const changing = new Set(names);
        const values = this.operands(node.args)
          .map(({ code }) => changing.has(code) ? this.assign(code).code : code);
        const updates = names.map((name, i) => `${name}=${values[i]};`);
        this.lines.push(`${updates.join("")}continue ${this.labels.get(node.target)};`);
        return NIL;
      }
      case "each":
        return this.each(node);
      case "break":
        this.lines.push(`break ${this.labels.get(node.local)}_all;`);
        return NIL;
    }
  }

  /** Finishes the call whose result is in `code`. */
  private finish({ code }: Operand): void {
    const wait = this.mode === "steps" ? `${code}=yield ${code}` : "throw ABANDON";
    const test = this.isHot ? `${code} instanceof Pending` : `${this.target(pending)}(${code})`;
    this.lines.push(`if(${test})${wait};`);
  }

  /** Evaluates nodes in order, holding each value while the later ones run. */
  private operands(nodes: readonly Node[], thenRegister = false): Operand[] {
    const { size } = this.frame;
    const operands = nodes.map((node) => {
      const operand = this.emit(node);
      if (!operand.isCounted && node.op !== "global" && node.op !== "cell") {
        this.frame.hold(operand.code);
      }
      return operand;
    });
    if (thenRegister) this.register();
    this.frame.release(size);
    return operands;
  }

  private captures({ routines }: FnNode): string {
    return [...routines[0].captures.locals].map((local) => this.read(local).code).join();
  }

  private closure({ routines }: FnNode, captured: string): string {
    const made = routines.map((routine) =>
      `new Closure(${this.table(Code.of(routine))},${captured})`
    );
    return made.length === 1 ? made[0] : `new Overloads([${made}])`;
  }

  private letfn({ bindings }: NodeOf<"letfn">): Operand {
    this.register();
    const fills = bindings.map(([local, fn]) => {
      const captured = this.assign("[]").code;
      this.bind(local, this.assign(this.closure(fn, captured)));
      return () => `${captured}.push(${this.captures(fn)});`;
    });
    this.lines.push(fills.map((fill) => fill()).join(""));
    return NIL;
  }

  /** A chain of else branches is written flat, so that a long `cond` does not nest. */
  private branch(first: NodeOf<"if">): Operand {
    // Every path must leave the same values registered, so they are registered before the paths part.
    if (traits(first) & ALLOCATES) this.register();
    const result = this.temporary();
    this.lines.push(`${label(result)}:{`);
    let node: Node = first;
    for (; node.op === "if"; node = node.otherwise) {
      const { code, isBoolean } = this.emit(node.test);
      this.lines.push(isBoolean ? `if(${code}){` : `if(${code}!==null&&${code}!==false){`);
      this.lines.push(`${result}=${this.emit(node.then).code};break ${label(result)};}`);
    }
    this.lines.push(`${result}=${this.emit(node).code};}`);
    return { code: result };
  }

  private call({ callee, args, at }: NodeOf<"call">): Operand {
    const [fn, ...values] = this.operands([callee, ...args]).map(({ code }) => code);
    this.register();
    const count = args.length;
    const known = callee.op === "cell" && callee.cell.value instanceof Closure &&
      callee.cell.value.arity === count;
    const direct = `${fn}.run(${values})`;
    const other = count === 1
      ? `callWith(${fn},${values})`
      : `callable(${fn},${count}).run(${values})`;
    const checked = `${fn} instanceof Closure&&${fn}.arity===${count}?${direct}:${other}`;
    const invocation = !this.inlines
      ? `${this.target(apply)}(${fn},[${values}])`
      : known
      ? direct
      : this.isHot
      ? checked
      : other;
    const result = this.assign(invocation, at);
    this.finish(result);
    return result;
  }

  private operation({ operation, args, at }: NodeOf<"operation">): Operand {
    const operands = this.operands(args, !operation.light);
    const list = operands.map(({ code }) => code).join();
    const direct = `${this.target(operation.run)}(${operation.all ? `[${list}]` : list})`;
    const result = { code: this.temporary() };
    this.place(at);
    const fast = this.isHot ? inline(operation.inline, result.code, operands, direct) : undefined;
    this.lines.push(fast ?? `${result.code}=${direct};`);
    if (operation.steps) this.finish(result);
    if (isTest(operation.inline)) return { ...result, isBoolean: true, isCounted: true };
    const isPart = operation.inline === "get" && operands.every(({ isCounted }) => isCounted);
    return { ...result, isCounted: isPart };
  }

  /**
   * Writes a loop whose turns `counter` counts, around what `body` writes. Pausing happens outside
   * the inner loop, since the engine keeps no number unboxed in a loop that can yield.
   */
  private repeat(node: NodeOf<"loop" | "each">, body: (counter: string) => void): void {
    if (traits(node) & ALLOCATES) this.register();
    const { size } = this.frame;
    const counter = this.assign("0").code;
    const pauses = this.mode === "steps";
    this.labels.set(node.op === "loop" ? node.target : node.local, label(counter));
    this.lines.push(`${label(counter)}_all:for(;;){${label(counter)}:for(;;${counter}++){`);
    this.place(node.at);
    const limited = node.op === "each" || !node.unlimited;
    if (limited) this.lines.push(`if(${counter}>m.loopLimit)throw loopLimitError();`);
    this.lines.push(`if((m.fuel-=cost)<0${pauses ? "||m.due" : ""})break;`);
    this.frame.loops++;
    body(counter);
    this.frame.loops--;
    this.frame.release(size);
    this.lines.push(`}refuel();${pauses ? "if(m.due)yield;" : ""}}`);
  }

  private loop(node: NodeOf<"loop">): Operand {
    const initial = this.operands(node.args);
    const names = node.target.locals.map((local) => this.variable(local));
    initial.forEach(({ code }, i) => this.lines.push(`${names[i]}=${code};`));
    const result = this.temporary();
    this.repeat(node, (counter) => {
      for (const name of names) this.frame.hold(name);
      if (traits(node.body) & GROWS) this.register();
      this.lines.push(`${result}=${this.emit(node.body).code};break ${label(counter)}_all;`);
    });
    return { code: result };
  }

  private each(node: NodeOf<"each">): Operand {
    const source = this.operands([node.source], true)[0].code;
    const next = this.assign(`${source} instanceof Endless?${source}.open():null`).code;
    const all = this.assign(`${next}?${source}:items(${source},"for")`, node.at).code;
    const { size } = this.frame;
    this.frame.hold(all);
    this.repeat(node, (counter) => {
      const item = this.assign(`${next}?${next}():${all}[${counter}]`);
      this.lines.push(`if(${next})`);
      this.finish(item);
      this.lines.push(`if(${item.code}===undefined)break ${label(counter)}_all;`);
      this.bind(node.local, item);
      this.emit(node.body);
    });
    this.frame.release(size);
    return NIL;
  }
}

/** A label named after a variable. */
function label(variable: string): string {
  return variable.replace(/\W/g, "");
}

/** The JavaScript function for a routine. It is called with its closure as `this`. */
export function emit(routine: Routine, mode: Mode, isOften = mode !== "steps"): Callee["run"] {
  const ready = mode === "leaf" || !isOften ? routine.load?.() : undefined;
  if (ready) return ready;
  const { source, constants, isLarge, hasLoops } = write(routine, mode, isOften);
  return isLarge ? loadCold(source, constants, hasLoops) : load(source, constants);
}

/** The source that {@linkcode emit} loads. */
export function write(routine: Routine, mode: Mode, isOften = mode !== "steps"): Written {
  const body = optimize(routine, isOften);
  // With its calls spelled out, a routine may need no attempt.
  const isBounded = mode === "attempt" && !(traits(body) & UNBOUNDED);
  if (isBounded) mode = "leaf";
  return new Emitter(routine, mode, isOften, true).build(body) ??
    new Emitter(routine, mode, isOften, false).build(mode === "leaf" ? body : routine.body)!;
}
