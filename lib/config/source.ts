/** Component source as it is compiled, and as it was saved. Pure, for the kernel too. */

const [CR, LF, BOM] = [0x0d, 0x0a, [0xef, 0xbb, 0xbf]];

/** Component source with LF line ends, so that its meaning and digest are the same everywhere. */
export function normalizeSource(text: string): string {
  return text.replace(/\r\n?/g, "\n");
}

/** Whether the file `saved` may have bytes that its source lacks. */
export function losesBytes(saved: Uint8Array): boolean {
  return hasBom(saved) || saved.includes(CR);
}

/** Where the byte at `offset` of a source lies in the file that it was read from. */
export function savedOffset(saved: Uint8Array | undefined, offset: number): number {
  if (!saved) return offset;
  let at = hasBom(saved) ? BOM.length : 0;
  for (let i = 0; i < offset; i++) at += saved[at] === CR && saved[at + 1] === LF ? 2 : 1;
  return at;
}

function hasBom(bytes: Uint8Array): boolean {
  return BOM.every((byte, i) => bytes[i] === byte);
}
