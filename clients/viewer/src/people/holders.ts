import { ErrorCode, type Person, RpcError } from "sinew-client";
import type { Session } from "../session.ts";

export type Holder = "nobody" | "me" | "other";

export function holderOf({ id, room }: Session, target: string): Holder {
  const holder = room.targets.get(target)?.holder ?? null;
  if (holder === null) return "nobody";
  return holder === id ? "me" : "other";
}

/** Undefined if nobody holds it, or a program that has not entered the room. */
export function personHolding({ room }: Session, target: string): Person | undefined {
  return room.people.get(room.targets.get(target)?.holder ?? 0);
}

export function heldByWords(session: Session, target: string): string {
  return `held by ${personHolding(session, target)?.name ?? "someone else"}`;
}

export function refusal(session: Session, target: string): Error {
  return new Error(
    `${personHolding(session, target)?.name ?? "Someone else"} is holding "${target}". Try again when they let go.`,
  );
}

/** A refusal that names the holder, if a call failed for another's claim, and otherwise the error as it is. */
export function blameHolder(session: Session, target: string, error: unknown): unknown {
  return error instanceof RpcError && error.code === ErrorCode.claimed ? refusal(session, target) : error;
}
