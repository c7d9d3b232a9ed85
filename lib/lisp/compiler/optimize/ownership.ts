/**
 * Lets a loop change the collection that it is building in place (see `values/owned.ts`). Each use
 * of a local that may hold such a collection is one of three things:
 *
 * - A move: its last use, on the way to another such local, perhaps through changes.
 * - A read, such as `get` or `count`. What it gives is shared.
 * - Anything else, which shares the collection.
 */

import {
  assocAllOwned,
  assocInOwned,
  assocOwned,
  conjOwned,
  popOwned,
} from "../../builtins/collections/in_place.ts";
import type { Span } from "../../syntax/form.ts";
import { Owner } from "../../values/owned.ts";
import type { Value } from "../../values/types.ts";
import {
  type FnNode,
  type Local,
  mapParts,
  type Node,
  type NodeOf,
  type Operation,
  perform,
  sequence,
} from "../ir.ts";
import { calls, fresh, type Performed, use } from "./nodes.ts";

const newOwner: Operation = { light: true, run: () => new Owner() as unknown as Value };
const share: Operation = {
  light: true,
  inline: "share",
  run: (value: Value, owner: Owner) => owner.giveUp(value),
};

/** The builtins that give a part of their first argument, and those that only tell about it. */
const TAKES = ["get", "get-in", "nth", "peek"];
const TELLS = ["count", "empty?", "contains?", "nil?", "some?", "reduced?", "goes-on"];

function inPlace({ operation: { inline, all, inPlace }, args }: Performed): Operation | undefined {
  if (inline === "assoc") return all ? { all, run: assocAllOwned } : { run: assocOwned };
  if (inline === "conj" && args.length === 2) return { run: conjOwned };
  if (inline === "pop") return { run: popOwned };
  return inline === "assoc-in" ? { run: assocInOwned } : inPlace;
}

/** The builtins that set a key, and all that have a form in place. */
export const SETTERS: readonly string[] = ["assoc", "assoc-in", "update", "update-in"];
const CHANGERS = [...SETTERS, "conj", "pop"];

/** Whether the value of `node` may be what one of the builtins in `names` made. */
export function changes(node: Node, names: readonly string[] = CHANGERS): boolean {
  const does = (part: Node) => changes(part, names);
  switch (node.op) {
    case "operation":
      return calls(node, ...names) ||
        calls(node, "reduce") && node.args[0].op === "fn" && does(node.args[0].routines[0].body);
    case "do":
      return node.body.some(does);
    case "bind":
      return does(node.value);
    case "if":
      return does(node.then) || does(node.otherwise);
    case "loop":
      return does(node.body);
    case "recur":
      return node.args.some(does);
    default:
      return false;
  }
}

/** Where a local gets its values, and the loop whose turns bind it. */
interface Origin {
  readonly values: Node[];
  readonly loop: Node | undefined;
}

function findOrigins(node: Node, loop: Node | undefined, found: Map<Local, Origin>): void {
  if (node.op === "bind") found.set(node.local, { values: [node.value], loop });
  else if (node.op === "loop") {
    node.target.locals.forEach((local, i) =>
      found.set(local, { values: [node.args[i]], loop: node })
    );
  } else if (node.op === "recur") {
    node.target.locals.forEach((local, i) => found.get(local)!.values.push(node.args[i]));
  }
  const body = node.op === "loop" || node.op === "each" ? node.body : undefined;
  mapParts(node, (part) => (findOrigins(part, part === body ? node : loop, found), part));
}

/** The locals whose values reach the variable of a loop, if any is changed on the way. */
function carriers(variable: Local, origins: Map<Local, Origin>): Local[] {
  const found = new Set([variable]);
  let changed = false;
  const follow = (node: Node): void => {
    if (node.op === "local" && origins.has(node.local)) found.add(node.local);
    else if (node.op === "do") follow(node.body.at(-1)!);
    else if (node.op === "if") [node.then, node.otherwise].forEach(follow);
    else if (node.op === "loop") follow(node.body);
    else if (node.op === "operation" && inPlace(node)) {
      changed = true;
      follow(node.args[0]);
    }
  };
  for (const local of found) origins.get(local)!.values.forEach(follow);
  return changed ? [...found] : [];
}

/** What becomes of a value: it may stay owned, is only looked at, or may go anywhere. */
type Fate = "moved" | "borrowed" | "shared";

/** Rewrites from the last step to the first, so as to know which use of a local is its last. */
class Rewriter {
  readonly owner = fresh();
  /** The locals that are used after the node being rewritten, and the loop that it is in. */
  private live = new Set<Local>();
  private loop: Node | undefined;

  constructor(
    private readonly origins: Map<Local, Origin>,
    private readonly tracked: Set<Local>,
    private readonly at: Span,
  ) {}

  rewrite(node: Node, fate: Fate): Node {
    switch (node.op) {
      case "local":
        return this.local(node, fate);
      case "do": {
        // What a `letfn` binds lasts only as long as its `do`, so it cannot be put in another.
        const steps = node.body.flatMap((step) =>
          step.op === "letfn"
            ? [...step.bindings.map(([, fn]) => this.captures(fn)).flat(), step]
            : step
        );
        const last = steps.length - 1;
        const fates = (i: number) => i === last && fate === "moved" ? fate : "shared";
        return sequence(this.inTurn(steps, fates));
      }
      case "bind": {
        const { local } = node;
        const fate = this.tracked.has(local) ? "moved" : local.borrowed ? "borrowed" : "shared";
        return { ...node, value: this.rewrite(node.value, fate) };
      }
      case "if":
        return this.branch(node, fate === "moved" ? fate : "shared");
      case "fn":
        return sequence([...this.inTurn(this.captures(node), () => "shared"), node]);
      case "call":
        return this.call(node);
      case "operation":
        return this.operation(node, fate);
      case "loop":
        return {
          ...node,
          body: this.within(node, fate === "moved" ? fate : "shared"),
          args: this.jump(node),
        };
      case "recur":
        return { ...node, args: this.jump(node) };
      case "each":
        return {
          ...node,
          body: this.within(node, "shared"),
          source: this.rewrite(node.source, "shared"),
        };
      default:
        return node;
    }
  }

  private share(node: Node): Node {
    return perform(share, [node, use(this.owner)], this.at);
  }

  private local(node: NodeOf<"local">, fate: Fate): Node {
    const { local } = node;
    if (!this.tracked.has(local)) return node;
    // A use within an inner loop may come round again.
    const isLast = !this.live.has(local) && this.origins.get(local)!.loop === this.loop;
    this.live.add(local);
    return fate === "borrowed" || fate === "moved" && isLast ? node : this.share(node);
  }

  private inTurn(nodes: readonly Node[], fate: (index: number) => Fate): Node[] {
    const rewritten = nodes.slice();
    for (let i = nodes.length - 1; i >= 0; i--) rewritten[i] = this.rewrite(nodes[i], fate(i));
    return rewritten;
  }

  /** Like {@linkcode inTurn}, but a local that is moved is so only once the others have their values. */
  private operands(nodes: readonly Node[], fate: (index: number) => Fate): Node[] {
    const isLate = (i: number) => nodes[i].op === "local" && fate(i) === "moved";
    const rewritten = nodes.map((node, i) => isLate(i) ? this.rewrite(node, "moved") : node);
    for (let i = nodes.length - 1; i >= 0; i--) {
      if (!isLate(i)) rewritten[i] = this.rewrite(nodes[i], fate(i));
    }
    return rewritten;
  }

  private jump({ target, args }: NodeOf<"loop" | "recur">): Node[] {
    return this.operands(args, (i) => this.tracked.has(target.locals[i]) ? "moved" : "shared");
  }

  private within(node: NodeOf<"loop" | "each">, fate: Fate): Node {
    const outer = this.loop;
    this.loop = node;
    const body = this.rewrite(node.body, fate);
    this.loop = outer;
    return body;
  }

  private branch(node: NodeOf<"if">, fate: Fate): Node {
    const after = new Set(this.live);
    const then = this.rewrite(node.then, fate);
    const inThen = this.live;
    this.live = after;
    const otherwise = this.rewrite(node.otherwise, fate);
    this.live = this.live.union(inThen);
    return { op: "if", test: this.rewrite(node.test, "borrowed"), then, otherwise };
  }

  /** A use of each local that `fn` captures and that may be owned. */
  private captures({ routines }: FnNode): Node[] {
    return [...routines[0].captures.locals.intersection(this.tracked)].map(use);
  }

  /** The local that `node` is, or is a part of, if that may be owned. It must outlast the read. */
  private lender(node: Node): Local | undefined {
    while (calls(node, ...TAKES)) node = (node as Performed).args[0];
    if (node.op !== "local" || !this.tracked.has(node.local) && !node.local.borrowed) return;
    this.live.add(node.local);
    return node.local;
  }

  /** A map or a vector may be called. */
  private call(node: NodeOf<"call">): Node {
    const lends = this.lender(node.callee);
    const [callee, ...args] = this.inTurn(
      [node.callee, ...node.args],
      (i) => i === 0 && lends ? "borrowed" : "shared",
    );
    const rewritten = { ...node, callee, args };
    return lends ? this.share(rewritten) : rewritten;
  }

  private operation(node: Performed, fate: Fate): Node {
    const changing = fate === "moved" && inPlace(node);
    const takes = calls(node, ...TAKES);
    const lends = (takes || calls(node, ...TELLS)) && this.lender(node.args[0]);
    const first = changing ? "moved" : lends ? "borrowed" : "shared";
    const args = this.operands(node.args, (i) => i === 0 ? first : "shared");
    if (changing) return perform(changing, [use(this.owner), ...args], node.at);
    return takes && lends && fate !== "borrowed"
      ? this.share({ ...node, args })
      : { ...node, args };
  }
}

/** `body`, with the collections that its loops build changed in place. */
export function changeInPlace(body: Node, at: Span): Node {
  const origins = new Map<Local, Origin>();
  findOrigins(body, undefined, origins);
  const tracked = new Set<Local>();
  for (const [local, { values }] of origins) {
    // Only the variable of a loop has several values.
    if (values.length > 1) carriers(local, origins).forEach((carrier) => tracked.add(carrier));
  }
  if (tracked.size === 0) return body;
  const rewriter = new Rewriter(origins, tracked, at);
  const value = perform(newOwner, [], at);
  return sequence([{ op: "bind", local: rewriter.owner, value }, rewriter.rewrite(body, "shared")]);
}
