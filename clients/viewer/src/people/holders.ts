import type { Person } from "sinew-client";
import type { Session } from "../session.ts";

/** Undefined if nobody holds it, or a program that has not entered the room. */
export function personHolding({ room }: Session, target: string): Person | undefined {
  return room.people.get(room.targets.get(target)?.holder ?? 0);
}

export function heldByWords(session: Session, target: string): string {
  return `held by ${personHolding(session, target)?.name ?? "someone else"}`;
}
