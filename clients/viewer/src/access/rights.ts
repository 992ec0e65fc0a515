// What the session's role lets it do. The server decides; these only keep the page from offering what it would refuse.
import type { Role } from "sinew-client";
import type { Session } from "../session.ts";

const ROLES: Role[] = ["view", "play", "control", "admin"];

function isAtLeast(role: Role, least: Role): boolean {
  return ROLES.indexOf(role) >= ROLES.indexOf(least);
}

/** In a replay, everyone only looks. */
export function hasRole({ role, room }: Session, least: Role): boolean {
  return isAtLeast(room.replay ? "view" : role, least);
}

export function mayRunTimeline({ role }: Session): boolean {
  return isAtLeast(role, "control");
}

export function mayChange(session: Session, actor: string): boolean {
  return (
    hasRole(session, "control") || (hasRole(session, "play") && session.room.actors.get(actor)?.owner === session.id)
  );
}

export function mayMove(session: Session, target: string): boolean {
  const owner = session.room.targets.get(target)?.owner ?? null;
  return owner === null ? hasRole(session, "control") : owner === session.id && hasRole(session, "play");
}

export function mayUpload(session: Session): boolean {
  return hasRole(session, "control") && !session.guest;
}
