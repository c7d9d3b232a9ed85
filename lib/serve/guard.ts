/** Who may talk to a listener: checks of a request's Host, Origin and bearer token. */

import { timingSafeEqual } from "node:crypto";

const ADDRESS = /^(localhost|\d+\.\d+\.\d+\.\d+|\[[0-9a-f:.]+\])$/;

/**
 * Whether the Host is `localhost`, an IP address or one of `names`, on any port. A page can reach
 * a private address by pointing its own name there, but then sends that name.
 */
export function hostAllowed(request: Request, names: readonly string[] = []): boolean {
  const name = request.headers.get("host")?.toLowerCase().replace(/:\d*$/, "") ?? "";
  return ADDRESS.test(name) || names.includes(name);
}

/** Whether the request comes from no page, or from a page of the same host and port. */
export function originAllowed({ headers }: Request): boolean {
  const origin = headers.get("origin");
  return origin === null || URL.parse(origin)?.host === headers.get("host")?.toLowerCase();
}

/** Compares in a time that tells nothing of where the two differ. */
function sameToken(given: string, token: string): boolean {
  const encoder = new TextEncoder();
  const [a, b] = [encoder.encode(given), encoder.encode(token)];
  return a.length === b.length && timingSafeEqual(a, b);
}

export function hasBearer({ headers }: Request, token: string): boolean {
  return sameToken(/^bearer +(.*)$/i.exec(headers.get("authorization") ?? "")?.[1] ?? "", token);
}

/** 256 random bits. */
export function newToken(): string {
  return crypto.getRandomValues(new Uint8Array(32)).toHex();
}
