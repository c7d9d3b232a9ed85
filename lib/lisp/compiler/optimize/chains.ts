/** Finds chains of `map`, `filter` and `reduce` to run in chunks (see `collections/pipeline.ts`). */

import {
  FEEDS,
  MIN_CHUNKED,
  Pipeline,
  type StageBuiltin,
  STAGES,
} from "../../builtins/collections/pipeline.ts";
import { makeVector } from "../../runtime/operations.ts";
import { Keyword } from "../../values/keyword.ts";
import type { Value } from "../../values/types.ts";
import { isVector } from "../../values/vector.ts";
import { callBuiltin } from "../analyze.ts";
import {
  branch,
  type Local,
  type Node,
  type NodeOf,
  type Operation,
  perform,
  sequence,
} from "../ir.ts";
import { calls, keep, type Performed } from "./nodes.ts";
import { SETTERS } from "./ownership.ts";
import { changesTotal } from "./reductions.ts";

/** The calls that a chain falls back on, which must not be made a chain again. */
const unchained = new WeakSet<Node>();

function isStage(node: Node): boolean {
  return node.op === "operation" && STAGES.has(node.operation.inline!) && node.args.length === 2;
}

function isFeed(node: Node): boolean {
  return node.op === "operation" && FEEDS.has(node.operation.inline) && node.args.length > 0;
}

/** Whether a stage may make values, as opposed to passing on what its input holds anyway. */
function makesItems({ operation, args: [f] }: Performed): boolean {
  const selects = operation.inline === "filter" || operation.inline === "remove";
  return !selects && !(f.op === "constant" && f.value instanceof Keyword);
}

/** `node` with `value` in place of `local`, if that feeds a chain before anything else happens. */
function forward(node: Node, local: Local, value: Node): Node | undefined {
  if (node.op === "bind") {
    const forwarded = forward(node.value, local, value);
    return forwarded && { ...node, value: forwarded };
  }
  if (node.op === "do") {
    const forwarded = forward(node.body[0], local, value);
    return forwarded && sequence(node.body.with(0, forwarded));
  }
  if (node.op !== "operation" || node.args.length === 0) return undefined;
  const index = node.args.slice(0, -1).findIndex(({ op }) =>
    op !== "constant" && op !== "local" && op !== "fn"
  );
  const arg = node.args.at(index)!;
  const feeds = index < 0 && arg.op === "local" && arg.local === local &&
    (isStage(node) || calls(node, "reduce"));
  const forwarded = feeds ? value : forward(arg, local, value);
  return forwarded && { ...node, args: node.args.with(index, forwarded) };
}

/** Joins up a chain that is written as a `let` of its stages. */
export function forwardBindings(node: NodeOf<"do">): Node {
  const body: Node[] = [];
  for (const step of node.body) {
    const before = body.at(-1);
    const isLink = before?.op === "bind" && before.local.uses === 1 &&
      (isStage(before.value) || isFeed(before.value));
    const joined = isLink && forward(step, before.local, before.value);
    if (joined) body[body.length - 1] = joined;
    else body.push(step);
  }
  return sequence(body);
}

const isWorthChunking: Operation = {
  light: true,
  run: (coll: Value) => isVector(coll) && coll.length >= MIN_CHUNKED,
};

/** The chain that ends in `last`, tried in chunks first. */
export function fuse(last: Performed): Node | undefined {
  const reduces = calls(last, "reduce");
  if (!reduces && !isStage(last) || unchained.has(last)) return undefined;
  const links = [last];
  let source = last.args.at(-1)!;
  for (; isStage(source); source = links[0].args[1]) links.unshift(source as Performed);
  const folds = reduces && last.args.length === 3 && changesTotal(last.args[0], SETTERS);
  const feed = isFeed(source) ? source as Performed : undefined;
  // A total whose keys are set in place is best built in one go, and outweighs a range anyway.
  const sparesFeed = feed !== undefined && !folds;
  if (!sparesFeed && !links.slice(0, -1).some(makesItems)) return undefined;

  const body: Node[] = [];
  // The arguments are evaluated as written: those of the last link first.
  const leading = links.toReversed().map(({ args }) =>
    args.slice(0, -1).map((arg) => keep(arg, body))
  ).reverse();
  const given = (feed?.args ?? [source]).map((arg) => keep(arg, body));
  const values = (kept: (() => Node)[]) => kept.map((value) => value());

  const stages = (reduces ? links.slice(0, -1) : links).map(({ operation }) => operation.run);
  const pipeline = new Pipeline(feed?.operation.inline, stages as StageBuiltin[], reduces);
  const { at } = last;
  const chunked = perform(
    { steps: true, run: (given: Value[], fs: Value[]) => pipeline.run(given, fs) },
    [perform(makeVector, values(given), at), perform(makeVector, values(leading.flat()), at)],
    at,
  );
  const tried = keep(
    feed ? chunked : branch(perform(isWorthChunking, values(given), at), chunked),
    body,
  );
  const inTurn = links.reduce((input: Node, link, i) => {
    const node = { ...link, args: [...values(leading[i]), input] };
    unchained.add(node);
    return node;
  }, feed ? { ...feed, args: values(given) } : given[0]());
  return sequence([...body, branch(tried(), callBuiltin("first", [tried()], at), inTurn)]);
}
