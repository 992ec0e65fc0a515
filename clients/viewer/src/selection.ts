/** The actor and bone that this page is looking at. It outlasts connections, and nobody else sees it. */
export class Selection {
  actor: string | null = null;
  bone: string | null = null;
  readonly #listeners = new Set<() => void>();

  choose(actor: string | null, bone: string | null = null): void {
    if (actor === this.actor && bone === this.bone) return;
    this.actor = actor;
    this.bone = bone;
    for (const listener of this.#listeners) listener();
  }

  /** Returns a function that stops listening. */
  onChange(listener: () => void): () => void {
    this.#listeners.add(listener);
    return () => this.#listeners.delete(listener);
  }
}
