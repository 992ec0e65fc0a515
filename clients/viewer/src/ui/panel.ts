import type { Actor, Target } from "sinew-client";
import { removeTarget } from "../posing/targets.ts";
import { holderOf, type Session } from "../session.ts";
import { ClipChooser } from "./clips.ts";
import { byId, element, nameLabel, Rows, setText } from "./dom.ts";
import { showToast } from "./messages.ts";

const CROSS_FADE_SECONDS = 0.25;

function play({ client, room }: Session, actor: string, clip: string | null): void {
  const params = { room: room.name, actor, fade: CROSS_FADE_SECONDS };
  if (clip === null) client.notify("actor.stop", params);
  else client.notify("actor.play", { ...params, clip });
}

function baseClip({ layers }: Actor): string | null {
  return layers.find(({ layer }) => layer === 0)?.clip ?? null;
}

function actorRow(session: Session, first: Actor) {
  const playing = element("span", "name quiet");
  const summary = element("summary", "row", nameLabel(first.actor), playing);
  const details = element("details", "", summary);
  let actor = first;
  let listedRig: string | undefined;
  let chooser: ClipChooser | undefined;

  // A crowd's clips are listed only for the actors that are unfolded.
  async function listClips(): Promise<void> {
    if (!details.open || listedRig === actor.rig_hash) return;
    listedRig = actor.rig_hash;
    const { clips, hash } = await session.client.call("rig.describe", { rig: listedRig });
    if (hash !== listedRig) return;
    chooser?.element.remove();
    chooser = new ClipChooser(clips, (clip) => {
      if (clip !== null || baseClip(actor) !== null) play(session, actor.actor, clip);
    });
    details.append(chooser.element);
    chooser.mark(baseClip(actor));
  }

  details.open = session.room.actors.keys().next().value === first.actor;
  details.addEventListener("toggle", () => listClips().catch(showToast));
  return {
    element: details,
    update(changed: Actor) {
      actor = changed;
      setText(playing, baseClip(actor) ?? "Rest pose");
      chooser?.mark(baseClip(actor));
      listClips().catch(showToast);
    },
  };
}

function targetRow(session: Session, { target }: Target) {
  const held = element("span", "held");
  const remove = element("button", "remove", "×");
  remove.title = `Remove ${target}`;
  remove.setAttribute("aria-label", remove.title);
  remove.addEventListener("click", () => removeTarget(session, target).catch(showToast));
  return {
    element: element("li", "row", nameLabel(target), held, remove),
    update: () => setText(held, holderOf(session, target) === "other" ? "held" : ""),
  };
}

/** Fills the side panel with the room's actors and targets, and keeps it current for as long as the session lasts. */
export function showPanel(session: Session): void {
  const { room } = session;
  const noActors = element("p", "empty", "None yet.");
  const noTargets = element("li", "empty", "Click a bone to give it one.");
  const actors = new Rows<Actor>(byId("actors"), noActors, (actor) => actorRow(session, actor));
  const targets = new Rows<Target>(byId("targets"), noTargets, (target) => targetRow(session, target));
  const showAll = () => {
    actors.setAll(room.actors);
    targets.setAll(room.targets);
  };
  showAll();
  room.on("change", ({ kind, name }) => {
    if (kind === "actor") actors.set(name, room.actors.get(name));
    else if (kind === "target") targets.set(name, room.targets.get(name));
    else showAll();
  });
}
