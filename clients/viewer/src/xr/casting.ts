// Chooses what the wearer drives.

import type { Actor } from "sinew-client";
import { Vector3 } from "three";
import { mayChange } from "../access/rights.ts";
import type { Session } from "../session.ts";
import type { View } from "../stage/view.ts";
import type { Visit } from "../visit.ts";
import { fitTo } from "./fit.ts";
import { type Outlook, onlooker } from "./onlooker.ts";
import { Operator } from "./operator.ts";
import { heldByAnother, Puppet } from "./puppet.ts";
import type { Role } from "./role.ts";

/** The visitor's own first, then the selected one, then the others that anyone may change. Those that are worn come last. */
function candidates(session: Session, selected: string | null): Actor[] {
  const { room, id } = session;
  const rank = ({ owner, actor }: Actor) =>
    heldByAnother(session, actor) ? -1 : 2 * Number(owner === id) + Number(actor === selected);
  const free = [...room.actors.values()].filter(({ owner, attach }) => !attach && (owner === null || owner === id));
  return free.filter(({ actor }) => mayChange(session, actor)).sort((a, b) => rank(b) - rank(a));
}

export function outlookOn({ cast }: Visit, view: View, actor = ""): Outlook {
  return {
    subject: cast.boundsOf(actor) ?? cast.bounds(),
    direction: view.camera.getWorldDirection(new Vector3()),
  };
}

/** Rejects if the character that is chosen cannot be had. */
export async function chooseRole(
  visit: Visit,
  view: View,
  selected: string | null,
  tell: (problem: unknown) => void,
): Promise<Role> {
  const { session, cast, pendant } = visit;
  const unfit = new Set<string>();
  for (const actor of candidates(session, selected)) {
    if (actor.solvers.some(({ type }) => type === "arm")) {
      return new Operator(session, pendant.arms, actor.actor, () => outlookOn(visit, view, actor.actor), tell);
    }
    if (actor.robot || unfit.has(actor.rig_hash)) continue;
    const rig = await session.client.call("rig.describe", { rig: actor.rig_hash, rest: true });
    if (rig.humanoid) {
      const puppet = new Puppet(session, cast, actor, fitTo(rig));
      await puppet.take();
      return puppet;
    }
    unfit.add(actor.rig_hash);
  }
  return onlooker(() => outlookOn(visit, view), "This room has no humanoid or arm for you to drive. Look around.");
}
