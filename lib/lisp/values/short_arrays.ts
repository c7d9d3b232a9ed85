/** Changed copies of short arrays, which V8's `with` and `toSpliced` make more slowly. */

/** A copy of a short array with `item` at `index`, which may be its length. */
export function copyWith<T>(items: readonly T[], index: number, item: T): T[] {
  const { length } = items;
  const copy = new Array<T>(index < length ? length : length + 1);
  for (let i = 0; i < length; i++) copy[i] = items[i];
  copy[index] = item;
  return copy;
}

/** A copy of a short array without the item at `index`. */
export function copyWithout<T>(items: readonly T[], index: number): T[] {
  const copy = new Array<T>(items.length - 1);
  for (let i = 0; i < copy.length; i++) copy[i] = items[i < index ? i : i + 1];
  return copy;
}
