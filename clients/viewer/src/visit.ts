import type { Frame } from "sinew-client";
import { type Box3, Vector3 } from "three";
import { Cast } from "./cast/cast.ts";
import { Drags } from "./posing/drags.ts";
import { Gestures } from "./posing/gestures.ts";
import { Handles } from "./posing/handles.ts";
import { Highlight } from "./posing/highlight.ts";
import type { Session } from "./session.ts";
import type { Stage } from "./stage/stage.ts";
import { Captions } from "./ui/captions.ts";
import { byId } from "./ui/dom.ts";
import { showSceneFaults } from "./ui/faults.ts";
import { showNotice, showToast } from "./ui/messages.ts";
import { Panel } from "./ui/panel.ts";
import { Timeline } from "./ui/timeline.ts";

/** How far from the actors a target may be and still be framed with them, in diagonals of their bounds. */
const TARGET_RANGE = 2;

/** Everything on the stage that belongs to one session. */
export class Visit {
  readonly session: Session;
  readonly cast: Cast;
  readonly #stage: Stage;
  readonly #drags: Drags;
  readonly #handles: Handles;
  readonly #gestures: Gestures;
  readonly #panel: Panel;
  readonly #timeline: Timeline;
  readonly #captions = new Captions(byId("captions"));
  readonly #highlight = new Highlight(byId("tooltip"));
  /** The cast's revision when the camera last considered it. */
  #framedRevision = 0;
  /** The room's epoch, likewise. */
  #framedEpoch = 0;
  #sceneryChanged = false;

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
    this.#panel = new Panel(session);
    this.#timeline = new Timeline(session);
    this.#captions.setAll(room.actors);

    const redraw = () => {
      this.#sceneryChanged = true;
      onChange();
    };
    const host = { resolve: (url: string) => client.resolve(url), onLoad: redraw, onError: showToast };
    const showScenery = () => stage.scenery.show(room.ground, room.colliders, host) && redraw();
    showScenery();

    showSceneFaults(session);
    client.on("error", showToast);
    stream.on("frame", onChange);
    room.on("change", ({ kind, name }) => {
      if (kind === "actor") this.#captions.set(name, room.actors.get(name));
      if (kind === "room") this.#captions.setAll(room.actors);
      if (kind === "room") showScenery();
      onChange();
    });
    room.on("close", () => this.#gestures.dispose());
  }

  /** Brings the scene up to the newest frame, and says whether it needs drawing. */
  update(): boolean {
    const { view } = this.#stage;
    const { stream, room } = this.session;
    const frame = stream.latest;
    let changed = (frame !== null && this.cast.apply(frame)) || this.#sceneryChanged;
    this.#sceneryChanged = false;
    if (frame && this.#frameNewcomers(frame)) changed = true;
    if (!this.cast.loading) this.#stage.keepInView(this.cast.bounds());
    this.#drags.flush();
    if (frame) {
      this.#handles.update(frame.targets, view);
      this.#captions.place(frame, this.cast.figures, view);
      this.#panel.showFrame(frame);
    }
    this.#timeline.update(frame?.time ?? 0);

    const hovered = this.#gestures.hovered();
    if (this.#highlight.show(hovered)) changed = true;
    if (hovered) this.#highlight.placeTooltip(hovered.pixel, view.size);

    if (!room.closed) showNotice(this.#whyEmpty());
    if (frame) stream.ack(frame);
    return changed;
  }

  /** What the camera should frame: the actors, with the targets near them and the paths that those are to take. */
  subject(): Box3 {
    const actors = this.cast.bounds();
    const subject = actors.clone();
    const range = TARGET_RANGE * actors.getSize(new Vector3()).length();
    for (const { world, frame, tweens } of this.session.room.targets.values()) {
      const path = frame ? [] : tweens.flatMap(({ from, to, keys }) => keys?.map((key) => key.position) ?? [from, to]);
      for (const position of [world.position, ...path]) {
        const point = position && new Vector3(...position);
        if (point && actors.distanceToPoint(point) <= range) subject.expandByPoint(point);
      }
    }
    return subject;
  }

  dispose(): void {
    this.#captions.dispose();
    this.#highlight.dispose();
    this.#handles.dispose();
    this.cast.dispose();
  }

  /** Lets the stage consider the cast when it has changed. A scene that is loaded again keeps a view that still fits. */
  #frameNewcomers({ epoch }: Frame): boolean {
    const { cast } = this;
    const newcomers = cast.revision !== this.#framedRevision;
    if (cast.loading || (!newcomers && epoch === this.#framedEpoch)) return false;
    this.#framedRevision = cast.revision;
    this.#framedEpoch = epoch;
    this.#stage.present(this.subject(), !newcomers);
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
