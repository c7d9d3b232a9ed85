/** Picks out of a server's stderr the id of its process group, which our launcher wrote there. */
export class GroupReport {
  /** Random, so that no output of the server's is taken for the report. */
  readonly mark: string = `<${Math.random()}>`;
  group?: number;

  /** `chunk` without the report, which is one small write and so arrives whole. */
  takeFrom(chunk: Uint8Array): Uint8Array {
    if (this.group) return chunk;
    const [before, id, after] = new TextDecoder("latin1").decode(chunk).split(this.mark);
    // Signalling the groups 0 and 1 would reach our own, and every process.
    if (after === undefined || !(Number(id) > 1)) return chunk;
    this.group = Number(id);
    const end = chunk.length - after.length;
    return chunk.copyWithin(before.length, end).subarray(0, before.length + after.length);
  }
}
