/** One grant's place in a store. A change that the store fails to take still holds in this process. */

import { type DiagnosticParts, PtcError } from "../../config/diagnostic.ts";
import { sha256Hex } from "../../json/mod.ts";
import { systemReason } from "../disk.ts";
import { type Change, type Grant, GRANT_VERSION, isGrant } from "./grant.ts";
import type { GrantStore } from "./options.ts";

/** By store and key, so that it also binds whoever opens the same grant later. */
const unsavedChanges = new WeakMap<GrantStore, Map<string, Set<Change>>>();

/** Its methods throw a `PtcError`. */
export class GrantRecord {
  private constructor(
    private readonly store: GrantStore,
    private readonly key: string,
    private readonly binding: object,
    private readonly about: DiagnosticParts,
  ) {}

  static async open(
    store: GrantStore,
    binding: object,
    about: DiagnosticParts,
  ): Promise<GrantRecord> {
    if (!unsavedChanges.has(store)) unsavedChanges.set(store, new Map());
    return new GrantRecord(store, await sha256Hex(JSON.stringify(binding)), binding, about);
  }

  get isSaved(): boolean {
    return this.#unsaved.length === 0;
  }

  /** The grant, with every change so far. */
  async read(): Promise<Grant | null> {
    // A change may be saved, or made, while the store is reading. Applying one twice does no harm.
    const earlier = this.#unsaved;
    const stored = this.#decode(await this.#guard(() => this.store.get(this.key)));
    return stored &&
      [...earlier, ...this.#unsaved].reduce((grant, change) => change(grant), stored);
  }

  /** Applies `change` at once. `save` makes it last. */
  change(change: Change): void {
    const byKey = unsavedChanges.get(this.store)!;
    byKey.set(this.key, (byKey.get(this.key) ?? new Set<Change>()).add(change));
  }

  /** Within `locked`: stores the changes so far. */
  async save(): Promise<void> {
    const changes = this.#unsaved;
    if (!changes.length) return;
    await this.write(await this.read());
    const byKey = unsavedChanges.get(this.store)!;
    for (const change of changes) byKey.get(this.key)?.delete(change);
    if (this.isSaved) byKey.delete(this.key);
  }

  /** Within `locked`: replaces the grant. */
  write(grant: Grant | null): Promise<void> {
    const text = grant && JSON.stringify({ version: GRANT_VERSION, binding: this.binding, grant });
    return this.#guard(() => this.store.set(this.key, text));
  }

  locked<T>(work: () => Promise<T>): Promise<T> {
    return this.#guard(() => this.store.lock(this.key, work));
  }

  get #unsaved(): Change[] {
    return [...unsavedChanges.get(this.store)!.get(this.key) ?? []];
  }

  #decode(text: string | null): Grant | null {
    if (text === null) return null;
    let stored: { version?: number; binding?: object; grant?: Grant } | null = null;
    try {
      stored = JSON.parse(text);
    } catch {
      // Reported below: the parser's message would quote the tokens.
    }
    const bound = JSON.stringify(stored?.binding) === JSON.stringify(this.binding);
    if (stored?.version === GRANT_VERSION && bound && isGrant(stored.grant)) return stored.grant;
    throw new PtcError("authorization_required", {
      ...this.about,
      detail: Number(stored?.version) > GRANT_VERSION
        ? "The stored grant was written by a later version of ptc."
        : "The stored grant is damaged, or belongs to another installation.",
    });
  }

  async #guard<T>(work: () => Promise<T>): Promise<T> {
    try {
      return await work();
    } catch (cause) {
      if (cause instanceof PtcError) throw PtcError.from(cause.diagnostic, this.about);
      throw new PtcError("authorization_unavailable", {
        ...this.about,
        message: "the grant store failed",
        detail: `${systemReason(cause)}.`,
        remedy: "Check that the store can be read and written, then try again.",
        cause,
      });
    }
  }
}
