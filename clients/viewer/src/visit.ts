import { Cast } from "./cast/cast.ts";
import { Drags } from "./posing/drags.ts";
import { Gestures } from "./posing/gestures.ts";
import { Handles } from "./posing/handles.ts";
import { Highlight } from "./posing/highlight.ts";
import type { Session } from "./session.ts";
import type { Stage } from "./stage/stage.ts";
import { byId } from "./ui/dom.ts";
import { showNotice, showToast } from "./ui/messages.ts";
import { showPanel } from "./ui/panel.ts";

/** Everything on the stage that belongs to one session. */
export class Visit {
  readonly session: Session;
  readonly cast: Cast;
  readonly #stage: Stage;
  readonly #drags: Drags;
  readonly #handles: Handles;
  readonly #gestures: Gestures;
  readonly #highlight = new Highlight(byId("tooltip"));
  /** The cast's revision when the camera last considered it. */
  #framedRevision = 0;

  /** `onChange` must lead to an `update` in the next animation frame. */
  constructor(session: Session, stage: Stage, onChange: () => void) {
    const { client, room, stream } = session;
    this.session = session;
    this.#stage = stage;
    this.cast = new Cast({
      resolve: (url) => client.resolve(url),
      skinningOf: (actor) => room.actors.get(actor)?.skinning ?? "linear",
      onLoad: onChange,
      onError: showToast,
    });
    this.#drags = new Drags(session, this.cast, onChange, showToast);
    this.#handles = new Handles(byId("handles"), session, this.#drags);
    this.#gestures = new Gestures(byId("viewport"), {
      session,
      view: stage.view,
      cast: this.cast,
      handles: this.#handles,
      drags: this.#drags,
      onChange,
      onError: showToast,
    });
    stage.scene.add(this.cast, this.#highlight);
    showPanel(session);

    client.on("error", showToast);
    stream.on("frame", onChange);
    room.on("change", onChange);
    room.on("close", () => this.#gestures.dispose());
  }

  /** Brings the scene up to the newest frame, and says whether it needs drawing. */
  update(): boolean {
    const { view } = this.#stage;
    const { stream, room } = this.session;
    const frame = stream.latest;
    let changed = frame !== null && this.cast.apply(frame);
    if (this.#frameNewcomers()) changed = true;
    this.#drags.flush();
    if (frame) this.#handles.update(frame.targets, view);

    const hovered = this.#gestures.hovered();
    if (this.#highlight.show(hovered)) changed = true;
    if (hovered) this.#highlight.placeTooltip(hovered.pixel, view.size);

    if (!room.closed) showNotice(this.#whyEmpty());
    if (frame) stream.ack(frame);
    return changed;
  }

  dispose(): void {
    this.#highlight.dispose();
    this.#handles.dispose();
    this.cast.dispose();
  }

  /** Frames the cast when it has changed, unless the user has chosen a view of their own. */
  #frameNewcomers(): boolean {
    const { cast } = this;
    if (cast.loading || cast.revision === this.#framedRevision) return false;
    this.#framedRevision = cast.revision;
    this.#stage.present(cast.bounds());
    return true;
  }

  #whyEmpty(): string {
    const { room, stream } = this.session;
    if (this.cast.figures.size > 0) return "";
    if (room.actors.size === 0) return "This room has no actors yet. They will appear as they are added.";
    if (!stream.latest?.actors.size && room.clock === "manual") return "Waiting for this room to be stepped.";
    return "Loading…";
  }
}
