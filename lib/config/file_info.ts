/** What is at a path. */

/** The facts of `path` itself, or null if nothing is there. */
export function lookAt(path: string): Deno.FileInfo | null {
  try {
    return Deno.lstatSync(path);
  } catch (error) {
    if (error instanceof Deno.errors.NotFound) return null;
    throw error;
  }
}

/** The facts of what `path` leads to, or null if for any reason it leads nowhere. */
export function reachable(path: string): Deno.FileInfo | null {
  try {
    return Deno.statSync(path);
  } catch {
    return null;
  }
}
