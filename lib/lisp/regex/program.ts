import { lengthRange, maskTable, type Node, type Pattern, type Repeat } from "./tree.ts";

/** One step of the backtracker. Every kind has every field, which keeps its loop monomorphic. */
export class Instruction {
  /** Where to go instead of, or after, the instructions that follow. */
  target = 0;
  /** The first of the registers it uses. */
  register = 0;
  min = 1;
  max = 1;
  lazy = false;
  negated = false;
  ignoreCase = false;
  /** The ASCII members of a set. */
  table: Uint8Array | undefined = undefined;
  /** For a run: the ASCII members of the set that must come next, if that is known. */
  follow: Uint8Array | undefined = undefined;
  /** A set or an assertion, as a sticky `RegExp` that cannot backtrack. */
  test: RegExp | undefined = undefined;

  constructor(
    readonly op:
      | "set"
      | "run"
      | "assert"
      | "split"
      | "jump"
      | "open"
      | "close"
      | "reset"
      | "loop"
      | "round"
      | "backref"
      | "atomic"
      | "ahead"
      | "behind"
      | "accept",
  ) {}
}

/** Group `n` has the registers from `3n`: its start, its end, and where it was last opened. */
export type Program = { code: Instruction[]; registerCount: number; groupCount: number };

/** More than any text is long, yet a small integer: infinity would make every count a boxed float. */
function count(n: number): number {
  return Math.min(n, 2 ** 29) | 0;
}

/** The instructions that match `pattern`. */
export function compileProgram({ root, groupCount }: Pattern): Program {
  const code: Instruction[] = [];
  const tables = new Map<bigint, Uint8Array>();
  let registerCount = 3 * (groupCount + 1);

  function add(op: Instruction["op"], fields?: Partial<Instruction>): Instruction {
    code.push(Object.assign(new Instruction(op), fields));
    return code.at(-1)!;
  }

  function members({ mask, source }: { mask: bigint; source: string }): Partial<Instruction> {
    if (!tables.has(mask)) tables.set(mask, maskTable(mask));
    return { table: tables.get(mask), test: new RegExp(source, "vy") };
  }

  function subprogram(head: Instruction, body: Node): void {
    emit(body);
    add("accept");
    head.target = code.length;
  }

  function emitChoice(options: Node[]): void {
    const exits = options.slice(0, -1).map((option) => {
      const split = add("split");
      emit(option);
      const exit = add("jump");
      split.target = code.length;
      return exit;
    });
    emit(options.at(-1)!);
    for (const exit of exits) exit.target = code.length;
  }

  /** A loop has two registers: the rounds begun, and where the last one began. */
  function emitRepeat({ body, min, lazy, ...node }: Repeat): void {
    const max = count(node.max);
    if (body.type === "set") return void add("run", { ...members(body), min, max, lazy });
    const register = registerCount;
    registerCount += 2;
    add("reset", { register });
    const target = code.length;
    const loop = add("loop", { register, min, max, lazy });
    add("round", { register });
    emit(body);
    add("jump", { target });
    loop.target = code.length;
  }

  function emit(node: Node): unknown {
    switch (node.type) {
      case "set":
        return add("set", members(node));
      case "assert":
        return add("assert", { test: new RegExp(node.source, "vy") });
      case "sequence":
        return node.items.forEach(emit);
      case "choice":
        return emitChoice(node.options);
      case "repeat":
        return emitRepeat(node);
      case "group":
        add("open", { register: 3 * node.index });
        emit(node.body);
        return add("close", { register: 3 * node.index });
      case "backref": {
        const register = node.index > groupCount ? 0 : 3 * node.index;
        const min = node.emptyIfUnset ? 0 : 1;
        return add("backref", { register, min, ignoreCase: node.ignoreCase });
      }
      case "atomic":
        return subprogram(add("atomic"), node.body);
      case "look": {
        const [min, max] = lengthRange(node.body);
        const head = add(node.behind ? "behind" : "ahead", {
          negated: node.negated,
          min: count(min),
          max: count(max),
        });
        return subprogram(head, node.body);
      }
    }
  }

  emit(root);
  add("accept");
  let follow: Uint8Array | undefined;
  for (const step of code.toReversed()) {
    step.follow = follow;
    if (step.op !== "open" && step.op !== "close") follow = step.min > 0 ? step.table : undefined;
  }
  return { code, registerCount, groupCount };
}
