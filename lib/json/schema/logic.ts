/** The keywords that combine schemas. */

import type { Json } from "../value.ts";
import type { SchemaNode, Test, Walk } from "./walk.ts";

/**
 * Reports a value that fits no branch. When its type and tags leave a single branch, as with a
 * nullable field or a tagged union, that branch's violations say more than "anyOf" does.
 */
function explain(keyword: string, branches: readonly Test[], value: Json, walk: Walk): false {
  if (walk.done) return false;
  const level = walk.path.length;
  const earlier = walk.violations.splice(0);
  const reports = branches.map((branch) => (branch(value, walk), walk.violations.splice(0)));
  walk.violations.push(...earlier);
  const types = reports.map((report) =>
    report.find((found) => found.keyword === "type" && found.path.length === level)?.types
  );
  if (types.every(Boolean)) {
    return walk.fail("type", { types: [...new Set(types.flat() as string[])] });
  }
  const typed = reports.filter((_, i) => !types[i]);
  const likely = typed.length === 1
    ? typed
    : typed.filter((report) =>
      !report.some((found) => found.keyword === "const" && found.path.length <= level + 1)
    );
  if (likely.length !== 1 || !likely[0].length) return walk.fail(keyword);
  for (const found of likely[0]) walk.fail(found.keyword, found);
  return false;
}

/** Explaining runs every branch again, so unions nested deeper than this are only named. */
const MAX_EXPLAINED_DEPTH = 3;

function unionTest(keyword: "anyOf" | "oneOf", branches: readonly Test[]): Test {
  return (value, walk, seen) => {
    let passed = 0;
    for (const branch of branches) {
      if (!walk.attempt(branch, value, seen)) continue;
      if (keyword === "anyOf" && !seen) return true;
      passed++;
    }
    if (passed) return passed === 1 || keyword === "anyOf" || walk.fail(keyword);
    if (walk.explaining >= MAX_EXPLAINED_DEPTH) return walk.fail(keyword);
    walk.explaining++;
    explain(keyword, branches, value, walk);
    walk.explaining--;
    return false;
  };
}

/** The tests of one schema's `allOf`, `anyOf`, `oneOf`, `not` and `if`. */
export function logicTests(node: SchemaNode): Test[] {
  const branches = (keyword: string) => node.children(keyword).map(([, test]) => test);
  const tests = branches("allOf");
  for (const keyword of ["anyOf", "oneOf"] as const) {
    const options = branches(keyword);
    if (options.length) tests.push(unionTest(keyword, options));
  }
  const not = node.child("not");
  if (not) tests.push((value, walk) => !walk.attempt(not, value) || walk.fail("not"));
  const condition = node.child("if");
  if (condition) {
    const [then, otherwise] = [node.child("then"), node.child("else")];
    tests.push((value, walk, seen) =>
      (walk.attempt(condition, value, seen) ? then : otherwise)?.(value, walk, seen) ?? true
    );
  }
  return tests;
}
