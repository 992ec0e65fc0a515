import type { Frame } from "sinew-client";
import type { Cast } from "../cast/cast.ts";
import { loadIdentity } from "../people/identity.ts";
import { Drags } from "../posing/drags.ts";
import { Gestures } from "../posing/gestures.ts";
import { Handles } from "../posing/handles.ts";
import type { Session } from "../session.ts";
import type { View } from "../stage/view.ts";
import { byId } from "../ui/dom.ts";
import { showToast } from "../ui/messages.ts";

function targetsOfArms({ room }: Session): Set<string | null | undefined> {
  const solvers = [...room.actors.values()].flatMap((actor) => actor.solvers);
  return new Set(solvers.map((solver) => (solver.type === "arm" ? solver.target : null)));
}

/** Lets a visitor pull bones and move targets. An arm's target gets no handle, as this view has no stop button. */
export class Hands {
  readonly #session: Session;
  readonly #view: View;
  readonly #drags: Drags;
  readonly #handles: Handles;
  readonly #gestures: Gestures;

  constructor(session: Session, cast: Cast, view: View, onChange: () => void) {
    this.#session = session;
    this.#view = view;
    this.#drags = new Drags(session, cast, onChange, showToast);
    this.#handles = new Handles(byId("handles"), session, this.#drags);
    this.#gestures = new Gestures(byId("viewport"), {
      session,
      view,
      cast,
      handles: this.#handles,
      drags: this.#drags,
      onClickActor: () => {},
      onClickBone: () => {},
      onClickStage: () => {},
      onChange,
      onError: showToast,
    });
    session.room.on("close", () => this.#gestures.dispose());
    const identity = loadIdentity([...session.room.people.values()].map(({ color }) => color));
    if (!session.room.replay) session.client.notify("room.enter", { room: session.room.name, ...identity });
  }

  update(frame: Frame): void {
    const driving = targetsOfArms(this.#session);
    this.#gestures.keepHold();
    this.#drags.flush();
    this.#handles.update(new Map([...frame.targets].filter(([target]) => !driving.has(target))), this.#view);
    this.#gestures.hovered();
    this.#session.client.sender.flush();
  }

  dispose(): void {
    this.#gestures.dispose();
    this.#handles.dispose();
  }
}
