/**
 * Rewrites a routine's body just before it is emitted, so that a function which is never called
 * costs nothing. The functions within it are rewritten when their own turn comes.
 */

import { ALLOCATES, ITERATES, mapParts, type Node, type Routine, traits } from "../ir.ts";
import { forwardBindings, fuse } from "./chains.ts";
import { changeInPlace } from "./ownership.ts";
import { inlineReduce } from "./reductions.ts";
import { lowerGetIn, lowerUpdate } from "./updates.ts";

/** A routine with more characters of source is left as it is. */
const MAX_LENGTH = 16_000;

/**
 * A body that does what the routine's does, with less garbage.
 * @param isOften Whether it may be called often. If not, only its loops and chains matter.
 */
export function optimize(routine: Routine, isOften: boolean): Node {
  if (!(traits(routine.body) & (isOften ? ITERATES | ALLOCATES : ITERATES))) return routine.body;
  if (routine.at.end - routine.at.start > MAX_LENGTH) return routine.body;
  let hasLoops = false;
  const rewrite = (node: Node, repeats: boolean): Node => {
    if (node.op === "do") node = forwardBindings(node);
    else if (node.op === "operation") {
      const lowered = fuse(node) ?? inlineReduce(node) ?? lowerGetIn(node) ??
        (repeats ? lowerUpdate(node) : undefined);
      if (lowered) return rewrite(lowered, repeats);
    }
    const loops = node.op === "loop";
    hasLoops ||= loops;
    return mapParts(node, (part) => rewrite(part, repeats || loops));
  };
  const body = rewrite(routine.body, isOften);
  return hasLoops ? changeInPlace(body, routine.at) : body;
}
