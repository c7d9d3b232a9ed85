/** Keeps what a command writes out of the folders that it reads. */

import { PtcError } from "../../config/diagnostic.ts";
import { joinPath } from "../../config/files.ts";

export interface Folder {
  /** Its name for machines, such as `resource.traces`. */
  readonly role: string;
  /** Its name for people, such as `--resource traces`. */
  readonly label: string;
  /** Absolute and free of symlinks. It is never shown. */
  readonly path: string;
}

export type Relation = "same" | "left_contains_right" | "right_contains_left";

/** Two folders that overlap. */
export class DirectoryConflict extends PtcError {
  constructor(readonly left: Folder, readonly right: Folder, readonly relation: Relation) {
    const how = {
      same: "they resolve to the same physical directory",
      left_contains_right: `${left.label} contains ${right.label}`,
      right_contains_left: `${right.label} contains ${left.label}`,
    }[relation];
    super("conflicting_arguments", {
      message:
        `directories for ${left.label} and ${right.label} must be physically separate; ${how}`,
      remedy: "Use folders that lie side by side, such as a new one for what is written.",
    });
  }
}

/** How two folders overlap, if they do. */
export function relationOf(left: Folder, right: Folder): Relation | undefined {
  if (left.path === right.path) return "same";
  if (right.path.startsWith(joinPath(left.path, ""))) return "left_contains_right";
  if (left.path.startsWith(joinPath(right.path, ""))) return "right_contains_left";
}

/** Throws a {@linkcode DirectoryConflict} for the first two of `folders` that overlap. */
export function requireSeparate(folders: readonly Folder[]): void {
  for (const [i, left] of folders.entries()) {
    for (const right of folders.slice(i + 1)) {
      const relation = relationOf(left, right);
      if (relation) throw new DirectoryConflict(left, right, relation);
    }
  }
}
