const CROCKFORD = "0123456789abcdefghjkmnpqrstvwxyz";

/** A new run reference: `cmd-` and 128 random bits in Crockford's base 32. */
export function newRunRef(): string {
  const random = crypto.getRandomValues(new Uint8Array(26));
  return `cmd-${Array.from(random, (byte, i) => CROCKFORD[byte & (i ? 31 : 7)]).join("")}`;
}
