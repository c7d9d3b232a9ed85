import type { Builtin } from "../../core.ts";
import { accessBuiltins } from "./access.ts";
import { aggregateBuiltins } from "./aggregates.ts";
import { buildingBuiltins } from "./building.ts";
import { functionBuiltins } from "./functions.ts";
import { generatorBuiltins } from "./generators.ts";
import { joiningBuiltins } from "./joining.ts";
import { mapBuiltins } from "./maps.ts";
import { mergeWithBuiltin } from "./merge_with.ts";
import { partitionBuiltins } from "./partitions.ts";
import { predicateBuiltins } from "./predicates.ts";
import { reducingBuiltins } from "./reducing.ts";
import { relationBuiltins } from "./relations.ts";
import { setBuiltins } from "./sets.ts";
import { sliceBuiltins } from "./slices.ts";
import { sortingBuiltins } from "./sorting.ts";
import { transformBuiltins } from "./transforms.ts";
import { treeBuiltins } from "./trees.ts";
import { updateBuiltins } from "./updates.ts";

export { replaceItems } from "./transforms.ts";

/** The builtins on sequences, maps, sets and functions. */
export const collectionBuiltins: Builtin[] = [
  ...accessBuiltins,
  ...aggregateBuiltins,
  ...buildingBuiltins,
  ...functionBuiltins,
  ...generatorBuiltins,
  ...joiningBuiltins,
  ...mapBuiltins,
  mergeWithBuiltin,
  ...partitionBuiltins,
  ...predicateBuiltins,
  ...reducingBuiltins,
  ...relationBuiltins,
  ...setBuiltins,
  ...sliceBuiltins,
  ...sortingBuiltins,
  ...transformBuiltins,
  ...treeBuiltins,
  ...updateBuiltins,
];
