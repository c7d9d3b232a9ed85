import { sortedKeys } from "./stringify.ts";
import { type Json, WholeFloat } from "./value.ts";

/** SHA-256 as lowercase hex; a string is hashed as UTF-8. */
export async function sha256Hex(data: string | Uint8Array): Promise<string> {
  const bytes = typeof data === "string" ? new TextEncoder().encode(data) : data;
  return new Uint8Array(await crypto.subtle.digest("SHA-256", bytes as BufferSource)).toHex();
}

/** The hash as documents and traces write it: `sha256:` and its hex. */
export async function sha256Digest(data: string | Uint8Array): Promise<string> {
  return `sha256:${await sha256Hex(data)}`;
}

/** Typed canonical JSON: a tagged tree in which `1` and `1.0` differ and key order does not count. */
function tjcs(value: Json): string {
  return JSON.stringify(tagged(value));
}

/** `sha256:` over the domain, a NUL, the payload's length as a big-endian u64, and its TJCS. */
export async function domainDigest(domain: string, value: Json): Promise<string> {
  const encoder = new TextEncoder();
  const [prefix, payload] = [encoder.encode(`${domain}\0`), encoder.encode(tjcs(value))];
  const framed = new Uint8Array(prefix.length + 8 + payload.length);
  framed.set(prefix);
  new DataView(framed.buffer).setBigUint64(prefix.length, BigInt(payload.length));
  framed.set(payload, prefix.length + 8);
  return await sha256Digest(framed);
}

function tagged(value: Json): unknown {
  if (value === null) return ["null"];
  if (typeof value === "boolean" || typeof value === "string") return [typeof value, value];
  if (typeof value === "bigint" || Number.isSafeInteger(value)) return ["integer", String(value)];
  if (typeof value === "number" || value instanceof WholeFloat) {
    const bits = new Uint8Array(8);
    new DataView(bits.buffer).setFloat64(0, typeof value === "number" ? value : value.value);
    return ["float64", bits.toHex()];
  }
  if (Array.isArray(value)) return ["array", value.map(tagged)];
  const present = sortedKeys(value).filter((key) => value[key] !== undefined);
  return ["object", present.map((key) => [key, tagged(value[key])])];
}
