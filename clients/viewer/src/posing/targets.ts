// The calls that give a chain a target, and take it away again.

import type { Call, Solver } from "sinew-client";
import { holderOf, type Session } from "../session.ts";
import type { Chain } from "./anatomy.ts";

/** Leaves room for a number within the server's limit on names, even at four bytes a character. */
const NAME_CHARACTERS = 60;

export function refusal(target: string): Error {
  return new Error(`Someone else is holding "${target}". Try again when they let go.`);
}

function uses(solver: Solver, target: string): boolean {
  return ("target" in solver && solver.target === target) || ("pole" in solver && solver.pole === target);
}

/** The target that already pulls this chain. Two on one limb would only fight. */
export function existingTarget({ room }: Session, actor: string, chain: Chain): string | null {
  for (const solver of room.actors.get(actor)?.solvers ?? []) {
    const sameLimb = solver.type === "two_bone" && chain.type === "two_bone" && solver.root === chain.root.name;
    if ("target" in solver && "tip" in solver && (sameLimb || solver.tip === chain.tip.name)) return solver.target;
  }
  return null;
}

/** A name for both a new solver and its target: the bone's, with a number if that is taken. */
export function freeName({ room }: Session, actor: string, bone: string): string {
  const solvers = room.actors.get(actor)?.solvers ?? [];
  const stem = [...bone].slice(-NAME_CHARACTERS).join("");
  for (let count = 1; ; count++) {
    const name = count === 1 ? stem : `${stem} ${count}`;
    if (!room.targets.has(name) && !solvers.some(({ solver }) => solver === name)) return name;
  }
}

/** The server makes the target where the tip is now. */
export async function addTarget({ client, room }: Session, actor: string, chain: Chain, name: string): Promise<void> {
  const shared = { room: room.name, actor, solver: name, target: name, root: chain.root.name, tip: chain.tip.name };
  const shape = chain.type === "two_bone" ? { type: chain.type, mid: chain.joints[1]?.name } : { type: chain.type };
  await client.call("solver.add", { ...shared, ...shape });
}

/** Removes the solvers that use the target, then the target. */
export async function removeTarget(session: Session, target: string): Promise<void> {
  if (holderOf(session, target) === "other") throw refusal(target);
  const room = session.room.name;
  const calls = [...session.room.actors.values()].flatMap(({ actor, solvers }) =>
    solvers
      .filter((solver) => uses(solver, target))
      .map(({ solver }): Call => ["solver.remove", { room, actor, solver }]),
  );
  for (const outcome of await session.client.batch([...calls, ["target.remove", { room, target }]])) {
    if (outcome.status === "rejected") throw outcome.reason;
  }
}
