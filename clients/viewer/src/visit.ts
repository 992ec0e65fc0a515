import type { Frame } from "sinew-client";
import { type Box3, type Ray, Vector3 } from "three";
import { hasRole } from "./access/rights.ts";
import { Cast } from "./cast/cast.ts";
import { FEATURES, type Feature } from "./features.ts";
import { hostOf } from "./host.ts";
import { Drags } from "./posing/drags.ts";
import { Gestures } from "./posing/gestures.ts";
import { Handles } from "./posing/handles.ts";
import { Highlight } from "./posing/highlight.ts";
import { Pendant } from "./robots/pendant.ts";
import type { Selection } from "./selection.ts";
import type { Session } from "./session.ts";
import { Escort, longestSide, withElbowRoom } from "./stage/escort.ts";
import type { Stage } from "./stage/stage.ts";
import { Driver } from "./steering/driver.ts";
import { Marker } from "./steering/marker.ts";
import { Tuner } from "./tuner.ts";
import { Captions } from "./ui/captions.ts";
import { byId } from "./ui/dom.ts";
import { showSceneFaults } from "./ui/faults.ts";
import { gripOn, showHint } from "./ui/hint.ts";
import { showNotice, showToast } from "./ui/messages.ts";
import { Panel } from "./ui/panel.ts";
import { Timeline } from "./ui/timeline.ts";

/** How far from the actors a target may be and still be framed with them, in diagonals of their bounds. */
const TARGET_RANGE = 2;
/** How far from an actor that the camera stays with others still have shadows, in its longest sides. */
const SHADOW_RANGE = 4;
/** The room above a robot for its handle and its status, in its longest sides. */
const HEADROOM = 0.15;

/** Everything on the stage that belongs to one session. */
export class Visit {
  readonly session: Session;
  readonly cast: Cast;
  readonly features: Feature[];
  readonly pendant: Pendant;
  readonly #stage: Stage;
  readonly #selection: Selection;
  readonly #drags: Drags;
  readonly #handles: Handles;
  readonly #gestures: Gestures;
  readonly #driver: Driver;
  readonly #marker = new Marker();
  readonly #panel: Panel;
  readonly #tuner: Tuner;
  readonly #timeline: Timeline;
  readonly #captions = new Captions(byId("captions"));
  readonly #highlight = new Highlight(byId("tooltip"));
  /** The cast's revision when the camera last considered it. */
  #framedRevision = 0;
  /** The room's epoch, likewise. */
  #framedEpoch = 0;
  #sceneryChanged = false;
  #escort: Escort | null = null;

  /** `onChange` must lead to an `update` in the next animation frame. */
  constructor(session: Session, stage: Stage, selection: Selection, onChange: () => void) {
    const { client, room, stream } = session;
    this.session = session;
    this.#stage = stage;
    this.#selection = selection;
    this.cast = new Cast(hostOf(session, onChange));
    this.#drags = new Drags(session, this.cast, onChange, showToast);
    this.#handles = new Handles(byId("handles"), session, this.#drags);
    this.#driver = new Driver(session, stage.view, onChange);
    this.#gestures = new Gestures(byId("viewport"), {
      session,
      view: stage.view,
      cast: this.cast,
      handles: this.#handles,
      drags: this.#drags,
      onClickBone: (actor, bone) => selection.choose(actor, bone),
      onClickActor: (actor) => this.#driver.choose(actor),
      onClickStage: (ray, time) => this.#sendActor(ray, time),
      onChange,
      onError: showToast,
    });
    this.pendant = new Pendant({ session, cast: this.cast, view: stage.view, onChange, onError: showToast });
    stage.scene.add(this.cast, this.#highlight, this.#marker, this.pendant.workspaces);
    this.#panel = new Panel(session, this.#driver);
    this.#tuner = new Tuner(stream, showToast);
    this.#timeline = new Timeline(session);
    this.#captions.setAll(room.actors);
    const setting = { session, stage, cast: this.cast, driver: this.#driver, selection, onChange };
    this.features = FEATURES.map((Each) => new Each(setting));

    const redraw = () => {
      this.#sceneryChanged = true;
      stage.view.clearLand();
      onChange();
    };
    const host = hostOf(session, redraw);
    const showScenery = () => stage.scenery.show(room.ground, room.colliders, host) && redraw();
    showScenery();

    showSceneFaults(session);
    client.on("error", showToast);
    stream.on("change", onChange);
    room.on("change", ({ kind, name }) => {
      if (kind === "actor") this.#captions.set(name, room.actors.get(name));
      if (kind === "room") {
        this.#captions.setAll(room.actors);
        showScenery();
      }
      onChange();
    });
    room.on("close", () => {
      this.#gestures.dispose();
      this.#driver.dispose();
    });
  }

  /** Brings the scene up to the moment, and says whether it needs drawing. */
  update(): boolean {
    const { view } = this.#stage;
    const { stream, room } = this.session;
    const frame = stream.sample();
    let changed = (frame !== null && this.cast.apply(frame)) || this.#sceneryChanged;
    this.#sceneryChanged = false;
    this.cast.figureOf(this.#selection.actor);
    const { pendant } = this;
    if (pendant.follow()) changed = true;
    view.cornerwise = pendant.present;
    if (frame && this.#followStar(frame)) changed = true;
    if (frame && this.#frameNewcomers(frame)) changed = true;
    if (!this.cast.loading && !this.#escort && !pendant.holding) this.#stage.keepInView(this.cast);
    if (this.#showSteering()) changed = true;
    this.#tuner.update(this.#stage.eye, this.cast.actorSize);
    this.#gestures.keepHold();
    this.#drags.flush();
    if (frame) {
      this.#handles.update(new Map([...frame.targets].filter(([target]) => !pendant.drives(target))), view);
      this.#captions.place(frame, this.cast, view);
    }
    this.#panel.update(frame, this.#selection.actor);
    pendant.show(frame?.targets);
    this.#timeline.update(frame?.time ?? 0, pendant.hasArms);

    for (const feature of this.features) if (feature.update?.(frame)) changed = true;

    const hovered = this.#gestures.hovered();
    if (this.#highlight.show(hovered)) changed = true;
    if (hovered) this.#highlight.placeTooltip(hovered.pixel, view.size);
    if (this.cast.settle()) changed = true;

    if (!room.closed) showNotice(this.#whyEmpty());
    this.session.client.sender.flush();
    return changed;
  }

  /** What the camera should frame: the actors, with the targets near them and the paths that those are to take. */
  subject(): Box3 {
    const star = this.#starBounds();
    if (star) return withElbowRoom(star);
    const actors = this.cast.focus();
    if (this.cast.crowded) return actors;
    const subject = actors.clone();
    const range = TARGET_RANGE * actors.getSize(new Vector3()).length();
    for (const { world, frame, tweens } of this.session.room.targets.values()) {
      const path = frame ? [] : tweens.flatMap(({ from, to, keys }) => keys?.map((key) => key.position) ?? [from, to]);
      for (const position of [world.position, ...path]) {
        const point = position && new Vector3(...position);
        if (point && actors.distanceToPoint(point) <= range) subject.expandByPoint(point);
      }
    }
    if (!this.pendant.hasArms) return subject;
    const { bounds } = this.pendant.workspaces;
    const vicinity = actors.clone().expandByScalar(range / 2);
    if (vicinity.containsBox(bounds)) subject.union(bounds);
    subject.max.y += HEADROOM * longestSide(actors);
    return subject;
  }

  /** The actors that need shadows. */
  shadowCasters(): Box3 {
    const star = this.#starBounds();
    if (!star) return this.cast.bounds();
    const range = star.clone().expandByScalar(SHADOW_RANGE * longestSide(star));
    return this.cast.bounds(range);
  }

  dispose(): void {
    for (const feature of this.features) feature.dispose();
    this.#marker.removeFromParent();
    this.#captions.dispose();
    this.#highlight.dispose();
    this.#handles.dispose();
    this.pendant.dispose();
    this.cast.dispose();
  }

  #starBounds(): Box3 | undefined {
    return this.#escort ? this.cast.boundsOf(this.#escort.actor) : undefined;
  }

  /** Says whether the camera has moved. */
  #followStar({ actors, tick }: Frame): boolean {
    const star = this.#driver.star;
    const figure = this.cast.figureOf(star);
    const place = star && actors.get(star)?.placement.position;
    if (!figure || !place) {
      this.#escort = null;
      return false;
    }
    if (this.#escort?.actor !== star) this.#escort = new Escort(star, figure.bounds, this.#stage);
    return this.#escort.step(new Vector3(...place), tick / this.session.room.rate);
  }

  /** The height at which an actor stands now; its description does not keep up. */
  #levelOf(actor: string): number {
    return this.session.stream.shown?.actors.get(actor)?.placement.position[1] ?? 0;
  }

  #sendActor(ray: Ray, time: number): void {
    const { actor } = this.#driver;
    const point = actor && this.#stage.groundOn(ray, this.#levelOf(actor.actor));
    if (point) this.#driver.sendTo(point, time);
  }

  /** Says whether the picture has changed. */
  #showSteering(): boolean {
    const { actor } = this.#driver;
    const bounds = actor && this.cast.boundsOf(actor.actor);
    const grip = hasRole(this.session, "control") ? (this.pendant.hint ?? gripOn(this.cast)) : null;
    showHint(actor !== null && (!this.cast.crowded || this.#escort !== null), grip);
    if (!bounds) return this.#marker.show(undefined, 0, 0, this.#stage);
    return this.#marker.show(actor.steer?.to, this.#levelOf(actor.actor), longestSide(bounds), this.#stage);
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
    if (this.cast.size > 0) return "";
    if (room.actors.size === 0) return "This room has no actors yet. They will appear as they are added.";
    if (!stream.shown?.actors.size && room.clock === "manual") return "Waiting for this room to be stepped.";
    return "Loading…";
  }
}
