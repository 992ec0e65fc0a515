import type { Actor } from "sinew-client";
import { mayChange } from "../access/rights.ts";
import { dataOf } from "../actor-data.ts";
import type { Session } from "../session.ts";
import { element } from "./dom.ts";
import { showToast } from "./messages.ts";

/** Its rig goes too, unless another actor here has it. */
async function removeUpload({ client, room }: Session, { actor, rig }: Actor): Promise<void> {
  const isShared = [...room.actors.values()].some((other) => other.actor !== actor && other.rig === rig);
  await client.call("actor.remove", { room: room.name, actor });
  // Someone may have freed the name already.
  if (!isShared) await client.call("rig.remove", { rig }).catch(() => {});
}

/** Only an actor that was uploaded has one. */
export function removeButton(session: Session, actor: Actor): HTMLElement[] {
  if (dataOf(actor, "upload") === undefined || !mayChange(session, actor.actor)) return [];
  const button = element("button", "remove", "×");
  button.title = `Remove ${actor.actor}`;
  button.setAttribute("aria-label", button.title);
  button.addEventListener("click", () => removeUpload(session, actor).catch(showToast));
  return [button];
}
