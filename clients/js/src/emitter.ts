type Listener<T> = (value: T) => void;

/** Typed events. `Events` maps each event's name to the value that its listeners get. */
export class Emitter<Events> {
  #listeners: { [E in keyof Events]?: readonly Listener<Events[E]>[] } = Object.create(null);

  /** Returns a function that ends the listening. */
  on<E extends keyof Events>(event: E, listener: Listener<Events[E]>): () => void {
    this.#listeners[event] = [...(this.#listeners[event] ?? []), listener];
    return () => {
      this.#listeners[event] = this.#listeners[event]?.filter((other) => other !== listener);
    };
  }

  protected listens(event: keyof Events): boolean {
    return Boolean(this.#listeners[event]?.length);
  }

  protected emit<E extends keyof Events>(event: E, value: Events[E]): void {
    for (const listener of this.#listeners[event] ?? []) listener(value);
  }
}
