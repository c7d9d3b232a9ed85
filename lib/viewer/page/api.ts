/** Asking the server, and the address bar. */

import { useEffect, useState } from "preact/hooks";
import type { Problem } from "./wire.ts";

const TOKEN = "#token=";

/** Moves a token from the address into this tab's storage, so that no copied link carries it. */
export function takeToken(): void {
  if (!location.hash.startsWith(TOKEN)) return;
  sessionStorage.setItem("token", decodeURIComponent(location.hash.slice(TOKEN.length)));
  history.replaceState(null, "", "#/");
}

/** Throws an `Error` that says what went wrong. */
export async function ask<T>(path: string, init: RequestInit = {}): Promise<T> {
  const token = sessionStorage.getItem("token");
  const headers = new Headers(token ? { authorization: `Bearer ${token}` } : {});
  const response = await fetch(`api/${path}`, { ...init, headers }).catch(() => {
    throw new Error("The viewer does not answer. Is ptc viewer still running?");
  });
  const body = await response.json();
  if (!response.ok) throw new Error((body as Problem).message);
  return body;
}

export interface Answer<T> {
  readonly value?: T;
  readonly error?: string;
}

/** The answer at `path`, asked again every `everyMs`. The last value stays until the next arrives. */
export function useAnswer<T>(path: string, everyMs?: number): Answer<T> {
  const [answer, setAnswer] = useState<Answer<T>>({});
  useEffect(() => {
    let wanted = true;
    const load = async () => {
      const next = await ask<T>(path).then(
        (value) => ({ value, error: undefined }),
        ({ message }: Error) => ({ error: message }),
      );
      if (!wanted) return;
      setAnswer((last) => ({ ...last, ...next }));
      if (everyMs) setTimeout(() => wanted && load(), everyMs);
    };
    load();
    return () => wanted = false;
  }, [path]);
  return answer;
}

/** Path segments, each escaped. */
export function pathOf(...segments: string[]): string {
  return segments.map(encodeURIComponent).join("/");
}

export function link(...segments: string[]): string {
  return `#/${pathOf(...segments)}`;
}

/** The segments of the page's address, such as `["run", ID, "programs"]`. */
export function useRoute(): string[] {
  const [hash, setHash] = useState(location.hash);
  useEffect(() => {
    globalThis.onhashchange = () => {
      if (location.hash.startsWith(TOKEN)) return location.reload();
      setHash(location.hash);
      scrollTo(0, 0);
    };
  }, []);
  return hash.slice(2).split("/").map(decodeURIComponent);
}
