import type { Actor, Frame, Target } from "sinew-client";
import { heldByWords } from "../people/holders.ts";
import { removeTarget } from "../posing/targets.ts";
import { armsOf } from "../robots/description.ts";
import { holderOf, type Session } from "../session.ts";
import type { Driver } from "../steering/driver.ts";
import { ActorRow } from "./actor-row.ts";
import { byId, element, nameLabel, Rows, setText } from "./dom.ts";
import { showToast } from "./messages.ts";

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
      remove.hidden = armsOf(session.room).some((arm) => arm.target === target);
    },
  };
}

/** The side panel, with the room's description, its targets, and the actors that are no robots. */
export class Panel {
  readonly #actors: Rows<Actor, ActorRow>;

  constructor(session: Session, driver: Driver) {
    const { room } = session;
    const noActors = element("p", "empty", "None yet.");
    const noTargets = element("li", "empty", "Drag a bone to give it one.");
    this.#actors = new Rows(byId("actors"), noActors, (actor) => new ActorRow(session, driver, actor));
    const targets = new Rows<Target>(byId("targets"), noTargets, (target) => targetRow(session, target));
    const showAll = () => {
      setText(byId("description"), room.description ?? "");
      this.#actors.setAll(new Map([...room.actors].filter(([, { robot }]) => !robot)));
      targets.setAll(room.targets);
    };
    showAll();
    room.on("change", ({ kind, name }) => {
      if (kind === "actor" && !room.actors.get(name)?.robot) this.#actors.set(name, room.actors.get(name));
      else if (kind === "target") targets.set(name, room.targets.get(name));
      else if (kind !== "person") showAll();
    });
  }

  showFrame(frame: Frame): void {
    for (const row of this.#actors.all()) row.showFrame(frame);
  }
}
