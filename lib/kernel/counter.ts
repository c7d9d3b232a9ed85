const NO_COUNTS: ReadonlyMap<string, number> = new Map();

/** Counts by name, and in all. */
export class Counter {
  total = 0;
  #counts?: Map<string, number>;

  get byName(): ReadonlyMap<string, number> {
    return this.#counts ?? NO_COUNTS;
  }

  get(name: string): number {
    return this.byName.get(name) ?? 0;
  }

  add(name: string, amount = 1): void {
    const count = this.get(name) + amount;
    if (count === 0) this.#counts?.delete(name);
    else (this.#counts ??= new Map()).set(name, count);
    this.total += amount;
  }

  report(prefix = ""): Record<string, number> {
    const counts: Record<string, number> = {};
    for (const [name, count] of this.byName) counts[prefix + name] = count;
    return counts;
  }
}
