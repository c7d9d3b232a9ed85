import { Opaque } from "./types.ts";

/** The unevaluated forms of `(program …)`. */
export class Program extends Opaque {
  readonly type = "program";

  constructor(readonly source: string) {
    super();
  }

  print(): string {
    return "#program[...]";
  }

  override identity(): string {
    return this.source;
  }

  override bytes(): number {
    return this.source.length;
  }
}
