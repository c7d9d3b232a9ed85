/** All of a stream, or null as soon as it has given more than `maxBytes`. */
export async function readStream(
  stream: AsyncIterable<Uint8Array<ArrayBuffer>> | null,
  maxBytes: number,
): Promise<Uint8Array<ArrayBuffer> | null> {
  const chunks: Uint8Array<ArrayBuffer>[] = [];
  let size = 0;
  for await (const chunk of stream ?? []) {
    if ((size += chunk.length) > maxBytes) return null;
    chunks.push(chunk);
  }
  return chunks.length === 1 ? chunks[0] : await new Blob(chunks).bytes();
}
