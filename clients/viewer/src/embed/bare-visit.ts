import type { Frame } from "sinew-client";
import { type Box3, Vector3 } from "three";
import { hasRole } from "../access/rights.ts";
import { Cast } from "../cast/cast.ts";
import { hostOf } from "../host.ts";
import { roams, type Session } from "../session.ts";
import { Escort, withElbowRoom } from "../stage/escort.ts";
import type { Stage } from "../stage/stage.ts";
import { Tuner } from "../tuner.ts";
import { Captions } from "../ui/captions.ts";
import { byId } from "../ui/dom.ts";
import { showNotice, showToast } from "../ui/messages.ts";
import { Hands } from "./hands.ts";
import type { Options } from "./options.ts";

/** What the bare view has on its stage for one session. Without `drag` it sends nothing that changes the room. */
export class BareVisit {
  readonly session: Session;
  readonly cast: Cast;
  readonly #stage: Stage;
  readonly #follow: string | null;
  readonly #hands: Hands | null;
  readonly #tuner: Tuner;
  readonly #captions = new Captions(byId("captions"));
  #escort: Escort | null = null;
  /** The cast's revision when the camera last considered it. */
  #framedRevision = 0;

  /** `onChange` must lead to an `update` in the next animation frame, and `redraw` also to a picture. */
  constructor(session: Session, stage: Stage, options: Options, onChange: () => void, redraw: () => void) {
    const { client, room, stream } = session;
    const host = hostOf(session, redraw);
    this.session = session;
    this.#stage = stage;
    this.#tuner = new Tuner(stream, showToast);
    this.#follow = options.follow;
    this.cast = new Cast(host);
    this.cast.showSkeletons(options.skeleton);
    stage.scene.add(this.cast);
    this.#hands =
      options.drag && hasRole(session, "control") ? new Hands(session, this.cast, stage.view, onChange) : null;

    const showRoom = () => {
      this.#captions.setAll(room.actors);
      if (!stage.scenery.show(room.ground, room.colliders, host)) return;
      stage.view.clearLand();
      redraw();
    };
    showRoom();
    client.on("error", showToast);
    stream.on("change", onChange);
    room.on("change", ({ kind, name }) => {
      if (kind === "actor") this.#captions.set(name, room.actors.get(name));
      if (kind === "room") showRoom();
      onChange();
    });
  }

  /** Brings the scene up to the moment, and says whether it needs drawing. */
  update(): boolean {
    const frame = this.session.stream.sample();
    const posed = frame !== null && this.cast.apply(frame);
    if (!this.session.room.closed) showNotice(this.#whatIsMissing());
    this.#tuner.update(this.#stage.eye, this.cast.actorSize);
    if (!frame) return false;
    const filmed = this.#film(frame);
    this.#captions.place(frame, this.cast, this.#stage.view);
    this.#hands?.update(frame);
    return this.cast.settle() || posed || filmed;
  }

  /** What needs shadows, which is also what the camera frames unless it is a crowd. */
  subject(): Box3 {
    const star = this.#escort && this.cast.boundsOf(this.#escort.actor);
    return star ? withElbowRoom(star) : this.cast.bounds();
  }

  dispose(): void {
    this.#hands?.dispose();
    this.#captions.dispose();
    this.cast.dispose();
  }

  /** The actor that was asked for, or else one that roams alone. */
  #star({ actors }: Frame): string | null {
    const [first] = actors.keys();
    const roamsAlone = first !== undefined && actors.size === 1 && roams(this.session, first);
    return this.#follow ?? (roamsAlone ? first : null);
  }

  /** Says whether the camera has moved. */
  #film(frame: Frame): boolean {
    const { cast } = this;
    const star = this.#star(frame);
    const figure = cast.figureOf(star);
    const place = star && frame.actors.get(star)?.placement.position;
    if (!figure || !place) this.#escort = null;
    else if (this.#escort?.actor !== star) this.#escort = new Escort(star, figure.bounds, this.#stage);
    const travelled = place && this.#escort?.step(new Vector3(...place), frame.tick / this.session.room.rate);
    if (cast.loading) return Boolean(travelled);

    const newcomers = cast.revision !== this.#framedRevision;
    this.#framedRevision = cast.revision;
    this.#stage.view.cornerwise = [...cast.figures.values()].some(({ isRobot }) => isRobot);
    if (newcomers) this.#stage.present(this.#escort ? this.subject() : cast.focus(), false);
    if (!this.#escort) this.#stage.keepInView(cast);
    return travelled || newcomers;
  }

  #whatIsMissing(): string {
    const { room, stream } = this.session;
    if (this.#follow !== null && !room.actors.has(this.#follow))
      return `There is no actor "${this.#follow}" to follow.`;
    if (this.cast.size > 0) return "";
    if (room.actors.size === 0) return "This room has no actors yet.";
    return !stream.shown && room.clock === "manual" ? "Waiting for this room to be stepped." : "Loading…";
  }
}
