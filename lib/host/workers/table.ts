/**
 * A map for entries that come and go with every run. V8 links each table that a `Map` outgrows to
 * the next, so under such churn they all survive until a full collection, and the heap swells.
 */
export class Table<Key extends string | number, Value> {
  readonly #entries: Record<Key, Value> = Object.create(null);

  get(key: Key): Value | undefined {
    return this.#entries[key];
  }

  set(key: Key, value: Value): void {
    this.#entries[key] = value;
  }

  delete(key: Key): void {
    delete this.#entries[key];
  }

  values(): Value[] {
    return Object.values(this.#entries);
  }
}
