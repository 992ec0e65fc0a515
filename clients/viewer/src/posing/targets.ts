// The calls that give a chain a target, and take it away again.

import type { Call, NameOrIndex, Solver, TargetFrame } from "sinew-client";
import { callAll } from "../calls.ts";
import type { Joint } from "../cast/joints.ts";
import { holderOf, refusal } from "../people/holders.ts";
import type { Session } from "../session.ts";
import type { Chain } from "./anatomy.ts";

/** Leaves room for a number within the server's limit on names, even at four bytes a character. */
const NAME_CHARACTERS = 60;
const LET_GO_SECONDS = 0.4;
/** These bring their tip to their target. Others, such as `look_at`, only point at it. */
const REACHING = ["two_bone", "ccd", "fabrik"];

function effectorsOf(solver: Solver) {
  return solver.type === "full_body" ? solver.effectors : [];
}

function names(bone: NameOrIndex | null, joint: Joint): boolean {
  return bone !== null && (bone === joint.name || bone === joint.role);
}

function targetFor(solver: Solver, tip: Joint, chain: Chain | null): string | undefined {
  if (solver.weight === 0) return undefined;
  if (REACHING.includes(solver.type) && "target" in solver && "tip" in solver) {
    const sameLimb = solver.type === "two_bone" && chain?.type === "two_bone" && names(solver.root, chain.root);
    if (sameLimb || names(solver.tip, tip)) return solver.target ?? undefined;
  }
  return effectorsOf(solver).find(({ bone, weight }) => weight !== 0 && names(bone, tip))?.target;
}

/** The target that a solver already brings `tip`, or its `chain`, to. Two on one limb would only fight. */
export function existingTarget({ room }: Session, actor: string, tip: Joint, chain: Chain | null): string | null {
  const targets = room.actors.get(actor)?.solvers.map((solver) => targetFor(solver, tip, chain));
  // The last solver has the last word.
  return targets?.filter((target) => target !== undefined).pop() ?? null;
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

/** Springs and twists answer to the pose, so a pull must come before them. */
function firstFollower({ room }: Session, actor: string): string | undefined {
  return room.actors.get(actor)?.solvers.find(({ type }) => type === "spring" || type === "twist")?.solver;
}

/** The server makes the target where the tip is now. With a `frame` it then rides along on that, and goes if this page does. */
export function addTarget(session: Session, actor: string, chain: Chain, name: string, frame?: TargetFrame) {
  const room = session.room.name;
  const shared = { room, actor, solver: name, target: name, root: chain.root.name, tip: chain.tip.name };
  const shape = chain.type === "two_bone" ? { type: chain.type, mid: chain.joints[1]?.name } : { type: chain.type };
  const calls: Call[] = [
    ["solver.add", { ...shared, ...shape, before: firstFollower(session, actor), temporary: Boolean(frame) }],
  ];
  if (frame) calls.push(["target.set", { room, target: name, frame }]);
  return callAll(session, calls);
}

/** A solver goes with its target, unless that is only one of its effectors. */
function callsToFree(room: string, actor: string, solver: Solver, target: string): Call[] {
  const named = { room, actor, solver: solver.solver };
  const effectors = effectorsOf(solver).filter((effector) => effector.target !== target);
  const amongEffectors = effectors.length < effectorsOf(solver).length;
  if (amongEffectors && effectors.length > 0) return [["solver.set", { ...named, effectors }]];
  if (solver.type === "vrm_eyes" && solver.target === target) return [["solver.set", { ...named, target: null }]];
  const follows = ("target" in solver && solver.target === target) || ("pole" in solver && solver.pole === target);
  return amongEffectors || follows ? [["solver.remove", named]] : [];
}

/** Frees the target of the solvers that use it, and removes it. */
export async function removeTarget(session: Session, target: string): Promise<void> {
  if (holderOf(session, target) === "other") throw refusal(session, target);
  const room = session.room.name;
  const calls = [...session.room.actors.values()].flatMap(({ actor, solvers }) =>
    solvers.flatMap((solver) => callsToFree(room, actor, solver, target)),
  );
  await callAll(session, [...calls, ["target.remove", { room, target }]]);
}

/** Eases a limb back into its clip, and removes the solver and target that `addTarget` made. */
export async function letGo(session: Session, actor: string, name: string): Promise<void> {
  const solver = { room: session.room.name, actor, solver: name };
  await session.client.call("solver.set", { ...solver, weight: 0, fade: LET_GO_SECONDS });
  await new Promise((resolve) => setTimeout(resolve, 1000 * LET_GO_SECONDS));
  await callAll(session, [
    ["solver.remove", solver],
    ["target.remove", { room: solver.room, target: name }],
  ]);
}
