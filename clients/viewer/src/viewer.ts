import { ConnectionError } from "sinew-client";
import { Box3 } from "three";
import { Selection } from "./selection.ts";
import type { Session } from "./session.ts";
import { installSkinning } from "./skin/shaders.ts";
import { Stage } from "./stage/stage.ts";
import { showConnection } from "./ui/connection.ts";
import { byId, setText } from "./ui/dom.ts";
import { sentence, showNotice, showStatus } from "./ui/messages.ts";
import { Visit } from "./visit.ts";

const SLOW_DRAW_MS = 30;
const BREATH_MS = 4;

function lengthInWords(metres: number): string {
  if (metres >= 1000) return `${metres / 1000} km`;
  return metres >= 1 ? `${metres} m` : `${Number((100 * metres).toPrecision(1))} cm`;
}

/** The page: a stage that outlasts connections, and a loop that runs only when something has happened. */
export class Viewer {
  readonly stage: Stage;
  readonly selection = new Selection();
  /** The last session's, which stays in view while the page reconnects. */
  visit: Visit | null = null;
  #scheduled = false;
  #stale = true;
  #drawMs = 0;
  #skeletonsShown = false;

  constructor() {
    installSkinning();
    this.stage = new Stage(byId("viewport"), byId("canvas") as HTMLCanvasElement, () => this.redraw());
    const skeleton = byId("skeleton");
    skeleton.addEventListener("click", () => {
      this.#skeletonsShown = !this.#skeletonsShown;
      skeleton.setAttribute("aria-pressed", String(this.#skeletonsShown));
      this.visit?.cast.showSkeletons(this.#skeletonsShown);
      this.redraw();
    });
    byId("frame").addEventListener("click", () => {
      this.stage.frame(this.visit?.subject() ?? new Box3());
      this.redraw();
    });
  }

  join(session: Session): void {
    this.visit?.dispose();
    this.visit = new Visit(session, this.stage, this.selection, () => this.#schedule());
    this.visit.cast.showSkeletons(this.#skeletonsShown);
    showConnection(session);
    this.redraw();
  }

  lose(reason: Error): void {
    const unreachable = reason instanceof ConnectionError;
    showStatus(unreachable ? "Reconnecting…" : "Waiting…", false);
    showNotice(`${unreachable ? "The server cannot be reached." : sentence(reason)} This page keeps trying.`);
  }

  redraw(): void {
    this.#stale = true;
    this.#schedule();
  }

  #schedule(): void {
    if (this.#scheduled) return;
    this.#scheduled = true;
    const request = () =>
      requestAnimationFrame(() => {
        this.#scheduled = false;
        if (!this.stage.eyes) this.draw();
      });
    // A browser would start the next picture before it has handed over the frames that came during a slow one.
    if (this.#drawMs > SLOW_DRAW_MS) setTimeout(request, BREATH_MS);
    else request();
  }

  /** A headset calls this for each of its frames, and needs a picture every time. */
  draw(): void {
    const start = performance.now();
    const changed = this.visit?.update();
    if (changed || this.#stale || this.stage.eyes)
      this.stage.render(this.visit?.shadowCasters() ?? new Box3(), this.visit?.cast);
    this.#stale = false;
    this.#drawMs = performance.now() - start;
    if (this.visit?.session.stream.moving) this.#schedule();
    setText(byId("scale"), `Grid ${lengthInWords(this.stage.floor.cell)}`);
  }
}
