/** Long enough for a sanitizer build on a busy machine. Only a failing test waits it out. */
export const PATIENCE_MS = 30_000;

/** Settles as `promise` does, or fails with a message that names `what`. */
export function within(promise, what) {
  let timer;
  const late = new Promise((_, reject) => {
    timer = setTimeout(() => reject(new Error(`timed out waiting for ${what}`)), PATIENCE_MS);
  });
  return Promise.race([promise, late]).finally(() => clearTimeout(timer));
}

/** Things that have arrived and were not yet taken, oldest first. */
export class Inbox {
  items = [];
  #waiters = [];
  #endReason;

  put(item) {
    const index = this.#waiters.findIndex((waiter) => waiter.matches(item));
    if (index < 0) this.items.push(item);
    else this.#waiters.splice(index, 1)[0].resolve(item);
  }

  /** Fails all who wait, now or later, for something that has not come. */
  end(reason) {
    this.#endReason ??= reason;
    for (const waiter of this.#waiters.splice(0)) waiter.fail();
  }

  /** Takes the oldest item that matches, waiting for one if need be. */
  async take(matches, what) {
    const index = this.items.findIndex(matches);
    if (index >= 0) return this.items.splice(index, 1)[0];
    const arrival = new Promise((resolve, reject) => {
      const fail = () => reject(new Error(`${this.#endReason} before ${what}`));
      if (this.#endReason) fail();
      else this.#waiters.push({ matches, resolve, fail });
    });
    return within(arrival, what);
  }

  /** Takes every item that matches, without waiting. */
  takeAll(matches) {
    const taken = this.items.filter(matches);
    this.items = this.items.filter((item) => !matches(item));
    return taken;
  }
}
