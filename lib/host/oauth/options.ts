/** What a program that embeds ptc supplies for OAuth. */

/** Where grants are kept. A value is opaque text that holds tokens, so store it as a secret. */
export interface GrantStore {
  /** The value that was last set, or null. */
  get(key: string): Promise<string | null>;
  /** Replaces the value, whole or not at all. Null deletes it. Only called within `lock`. */
  set(key: string, value: string | null): Promise<void>;
  /** Runs `work` while nobody else, in any process that shares the store, holds `key`. */
  lock<T>(key: string, work: () => Promise<T>): Promise<T>;
}

/** A user's consent is needed. */
export interface AuthorizationRequest {
  readonly alias: string;
  /** The page to send the user to. Its `state` parameter comes back in the callback. */
  readonly url: URL;
  /** Aborts when the wait is over, at the latest after `authorization_timeout_ms`. */
  readonly signal: AbortSignal;
}

/**
 * Sends the user to `url`. For a client with `redirect_uris`, it resolves to the whole URL that the
 * callback received. With `loopback_redirect`, ptc receives the callback itself.
 */
export type AuthorizationHandler = (
  request: AuthorizationRequest,
) => Promise<URL | string | void> | void;

/** Whose grants an application uses, and how it gets one. */
export interface OAuthOptions {
  /** Names the user. Principals that share a store never share a grant. */
  readonly principal: string;
  readonly store: GrantStore;
  /** Called while opening, for each installation that has no usable grant, and never in a run. */
  readonly authorize?: AuthorizationHandler;
  /** Which of a client's `redirect_uris` to use, by alias. Needed when it has several. */
  readonly redirectUris?: Readonly<Record<string, string>>;
}

/** A store that lasts as long as the object does. */
export function memoryGrantStore(): GrantStore {
  const values = new Map<string, string>();
  const turns = new Map<string, Promise<unknown>>();
  return {
    get: (key) => Promise.resolve(values.get(key) ?? null),
    set: (key, value) =>
      Promise.resolve(void (value === null ? values.delete(key) : values.set(key, value))),
    lock(key, work) {
      const done = Promise.resolve(turns.get(key)).then(work);
      turns.set(key, done.catch(() => {}));
      return done;
    },
  };
}
