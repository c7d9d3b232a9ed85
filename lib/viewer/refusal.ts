import type { Problem } from "./page/wire.ts";

/** A request that is not served, with the HTTP status and the words to answer it with. */
export class Refusal extends Error {
  override readonly name = "Refusal";
  readonly problem: Problem;

  constructor(readonly status: number, error: string, message: string) {
    super(message);
    this.problem = { error, message };
  }
}
