import type { Destination } from "../host/publish/destination.ts";
import type { Report } from "../host/publish/envelope.ts";
import type { Arguments } from "./arguments.ts";
import { printLine } from "./terminal.ts";

/** One command being carried out. A command fails by throwing, or by adding to `report.failures`. */
export interface Invocation {
  readonly args: Arguments;
  readonly report: Report;
  /** Where the envelope will be written. A command may add to them. */
  readonly envelopes: Destination[];
}

/** Prints `result` as JSON, and makes it the envelope's result. */
export function answer({ report }: Invocation, result: unknown): void {
  report.result = JSON.stringify(result);
  printLine(report.result);
}
