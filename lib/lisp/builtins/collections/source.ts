import {
  Endless,
  hold,
  isVector,
  items,
  type Result,
  type Value,
  type Vector,
  vectorGet,
  vectorSlice,
} from "../../core.ts";

/** Items that are worked out when asked for. */
export interface Computed {
  readonly length: number;
  at(index: number): Result;
}

/** What a sequence function reads: items by position. */
export type Source = Vector | Computed;

/** An endless sequence that is read by position, so that dropping its first items costs nothing. */
export class Stream extends Endless implements Computed {
  readonly length = Infinity;

  constructor(
    private readonly item: (index: number) => Result,
    captured: readonly Value[],
    private readonly start = 0,
  ) {
    super(() => {
      let index = start;
      return () => item(index++);
    }, captured);
  }

  at(index: number): Result {
    return this.item(this.start + index);
  }

  drop(count: number): Stream {
    return new Stream(this.item, this.captured, this.start + count);
  }
}

/** The items of a finite collection. A vector is not copied. */
export function finite(coll: Value, who: string): Vector {
  return isVector(coll) ? coll : items(coll, who);
}

/** The items of any collection, held until the builtin returns. */
export function sourceOf(coll: Value, who: string): Vector | Stream {
  return isVector(coll) || coll instanceof Stream ? coll : hold(items(coll, who));
}

/** The item at `index`, which must be in range. */
export function itemAt(source: Source, index: number): Result {
  return isVector(source) ? vectorGet(source, index)! : source.at(index);
}

/** All but the first `count` items. */
export function drop(count: number, coll: Value, who: string): Vector | Stream {
  return coll instanceof Stream ? coll.drop(count) : vectorSlice(finite(coll, who), count);
}

/** The integers from zero, `length` of them. */
export function indexes(length: number): Computed {
  return length === Infinity ? new Stream((index) => index, []) : { length, at: (index) => index };
}
