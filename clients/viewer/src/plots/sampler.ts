export const SAMPLE_SECONDS = 0.1;

/** Calls `sample` again and again while an element can be seen, and never twice at once. */
export class Sampler {
  readonly #sample: () => Promise<void> | void;
  readonly #observer: IntersectionObserver;
  readonly #wake = () => void this.#run();
  #inView = false;
  #running = false;

  constructor(element: HTMLElement, sample: () => Promise<void> | void) {
    this.#sample = sample;
    this.#observer = new IntersectionObserver((entries) => {
      this.#inView = entries.at(-1)?.isIntersecting ?? false;
      this.#wake();
    });
    this.#observer.observe(element);
    document.addEventListener("visibilitychange", this.#wake);
  }

  dispose(): void {
    this.#inView = false;
    this.#observer.disconnect();
    document.removeEventListener("visibilitychange", this.#wake);
  }

  async #run(): Promise<void> {
    if (this.#running) return;
    this.#running = true;
    while (this.#inView && !document.hidden) {
      await Promise.all([this.#sample(), new Promise((resolve) => setTimeout(resolve, 1000 * SAMPLE_SECONDS))]);
    }
    this.#running = false;
  }
}
