import type { Actor, Frame, Target } from "sinew-client";
import { hasRole, mayMove } from "../access/rights.ts";
import { heldByWords, holderOf } from "../people/holders.ts";
import { removeTarget } from "../posing/targets.ts";
import { armsOf } from "../robots/description.ts";
import type { Session } from "../session.ts";
import type { Driver } from "../steering/driver.ts";
import { ActorRow } from "./actor-row.ts";
import { byId, element, nameLabel, setText } from "./dom.ts";
import { showToast } from "./messages.ts";
import { ShortList } from "./short-list.ts";

function targetRow(session: Session, { target }: Target) {
  const held = element("span", "held");
  const remove = element("button", "remove", "×");
  remove.title = `Remove ${target}`;
  remove.setAttribute("aria-label", remove.title);
  remove.addEventListener("click", () => removeTarget(session, target).catch(showToast));
  return {
    element: element("li", "row", nameLabel(target), held, remove),
    update() {
      setText(held, holderOf(session, target) === "other" ? heldByWords(session, target) : "");
      // The arm would go with its target, and its limits with it.
      remove.hidden = !mayMove(session, target) || armsOf(session.room).some((arm) => arm.target === target);
    },
  };
}

/** The side panel, with the room's description, its targets, and the actors that are no robots. */
export class Panel {
  readonly #actors: ShortList<Actor, ActorRow>;
  readonly #targets: ShortList<Target, ReturnType<typeof targetRow>>;

  constructor(session: Session, driver: Driver) {
    const { room } = session;
    const noActors = element("p", "empty", "None yet.");
    const noTargets = element("li", "empty", hasRole(session, "control") ? "Drag a bone to give it one." : "None.");
    this.#actors = new ShortList(byId("actors"), "actors", noActors, (actor) => new ActorRow(session, driver, actor));
    this.#targets = new ShortList(byId("targets"), "targets", noTargets, (target) => targetRow(session, target));
    const showAll = () => {
      setText(byId("description"), room.description ?? "");
      this.#actors.setAll(new Map([...room.actors].filter(([, { robot }]) => !robot)));
      this.#targets.setAll(room.targets);
    };
    showAll();
    room.on("change", ({ kind, name }) => {
      if (kind === "actor" && !room.actors.get(name)?.robot) this.#actors.set(name, room.actors.get(name));
      else if (kind === "target") this.#targets.set(name, room.targets.get(name));
      else if (kind !== "person") showAll();
    });
  }

  /** Call for each picture. */
  update(frame: Frame | null, selected: string | null): void {
    this.#actors.refresh(selected);
    this.#targets.refresh(null);
    for (const row of this.#actors.rows.all()) row.showFrame(frame);
  }
}
