import type { Session } from "../session.ts";
import { byId, element, setText } from "./dom.ts";
import { Slider } from "./slider.ts";

/** Lets springs be in their swing at the time sought, and not at rest. */
const PREROLL_SECONDS = 0.5;
const STEP_SECONDS = 0.01;
/** A timeline with no loop has no end, so the bar shows two such stretches, the later of which holds the time. */
const STRETCH_SECONDS = 10;
const FIGURE_SPACE = "\u2007";

function spanAround(time: number, loop: number | null): [start: number, end: number] {
  if (loop !== null) return [0, loop];
  const start = STRETCH_SECONDS * Math.max(0, Math.floor(time / STRETCH_SECONDS) - 1);
  return [start, start + 2 * STRETCH_SECONDS];
}

function iconButton(className: string, label: string, onClick: () => void): HTMLButtonElement {
  const button = element("button", className);
  button.title = label;
  button.addEventListener("click", onClick);
  return button;
}

/** The bar under the stage: back to the start, pause or resume, and scrub. All act on the room, for every viewer. */
export class Timeline {
  readonly #session: Session;
  readonly #toggle = iconButton("toggle", "Pause", () => this.#setPaused(!this.#session.room.paused));
  readonly #rewind: HTMLButtonElement;
  readonly #slider = new Slider("Time", STEP_SECONDS, (time) => this.#seek(time));
  readonly #clock = element("span", "clock");
  #pausedToScrub = false;

  constructor(session: Session) {
    const { client, room } = session;
    this.#session = session;
    this.#rewind = iconButton("rewind", "Back to the start", () =>
      client.notify("room.seek", { room: room.name, time: 0 }),
    );
    this.#slider.onGrab = () => {
      if (room.paused || room.clock === "manual") return;
      this.#pausedToScrub = true;
      this.#setPaused(true);
    };
    this.#slider.onRelease = () => {
      if (this.#pausedToScrub) this.#setPaused(false);
      this.#pausedToScrub = false;
    };
    byId("timeline").replaceChildren(this.#rewind, this.#toggle, this.#slider.element, this.#clock);

    const listening = new AbortController();
    room.on("close", () => listening.abort());
    document.addEventListener("keydown", (event) => this.#key(event), { signal: listening.signal });
  }

  /** A room with an arm is not `seekable`. */
  update(time: number, seekable: boolean): void {
    this.#rewind.hidden = !seekable;
    this.#slider.element.hidden = !seekable;
    const { paused, loop, clock } = this.#session.room;
    this.#toggle.hidden = clock === "manual";
    const [start, end] = spanAround(time, loop);
    this.#slider.show(time, start, end);
    // Padded, or the bar would change its length under the pointer.
    const now = time.toFixed(2).padStart(end.toFixed(2).length, FIGURE_SPACE);
    setText(this.#clock, loop === null ? `${now} s` : `${now} / ${loop.toFixed(2)} s`);
    const label = paused ? "Resume" : "Pause";
    if (this.#toggle.title !== label) this.#toggle.title = label;
  }

  #seek(time: number): Promise<unknown> {
    const { client, room } = this.#session;
    return client.call("room.seek", { room: room.name, time, preroll: PREROLL_SECONDS });
  }

  #setPaused(paused: boolean): void {
    const { client, room } = this.#session;
    client.notify(paused ? "room.pause" : "room.resume", { room: room.name });
  }

  /** Space pauses, unless it means something to the control that has the focus. */
  #key(event: KeyboardEvent): void {
    const free = event.target === document.body || event.target === this.#slider.element;
    if (event.key !== " " || event.repeat || !free || this.#toggle.hidden) return;
    event.preventDefault();
    this.#toggle.click();
  }
}
