import { ConnectionError } from "sinew-client";
import { Box3 } from "three";
import type { Session } from "../session.ts";
import { installSkinning } from "../skin/shaders.ts";
import { Stage } from "../stage/stage.ts";
import { byId } from "../ui/dom.ts";
import { sentence, showNotice } from "../ui/messages.ts";
import { BareVisit } from "./bare-visit.ts";
import { deferToHost } from "./manners.ts";
import type { Options } from "./options.ts";

/** The stage alone, for a frame in someone's page. It draws only when something has happened. */
export class BareViewer {
  readonly stage: Stage;
  /** The last session's, which stays in view while the page reconnects. */
  visit: BareVisit | null = null;
  readonly #options: Options;
  #scheduled = false;
  #stale = true;

  constructor(options: Options) {
    this.#options = options;
    installSkinning();
    this.stage = new Stage(byId("viewport"), byId("canvas") as HTMLCanvasElement, this.#redraw);
    deferToHost(byId("viewport"));
    if (options.background) byId("stage").style.background = options.background;
  }

  join(session: Session): void {
    this.visit?.dispose();
    this.visit = new BareVisit(session, this.stage, this.#options, this.#schedule, this.#redraw);
    document.body.classList.remove("offline");
    this.#redraw();
  }

  lose(reason: Error): void {
    const cause = reason instanceof ConnectionError ? "The server cannot be reached." : sentence(reason);
    document.body.classList.add("offline");
    showNotice(`${cause} This view keeps trying.`);
  }

  readonly #redraw = (): void => {
    this.#stale = true;
    this.#schedule();
  };

  readonly #schedule = (): void => {
    if (this.#scheduled) return;
    this.#scheduled = true;
    requestAnimationFrame(() => {
      this.#scheduled = false;
      const changed = this.visit?.update();
      if (changed || this.#stale) this.stage.render(this.visit?.subject() ?? new Box3(), this.visit?.cast);
      this.#stale = false;
      if (this.visit?.session.stream.moving) this.#schedule();
    });
  };
}
