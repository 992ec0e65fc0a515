// What `rig.describe` and the room say of robots.

import type { Rig, RobotJoint, RoomMirror, Solver } from "sinew-client";

export type Arm = Extract<Solver, { type: "arm" }> & { actor: string };

export function armsOf({ actors }: RoomMirror): Arm[] {
  const arms: Arm[] = [];
  for (const { actor, solvers } of actors.values()) {
    for (const solver of solvers) if (solver.type === "arm") arms.push({ ...solver, actor });
  }
  return arms;
}

function linksUpFrom({ bones }: Rig, name: string): number[] {
  const links = [];
  for (let link = bones.findIndex((bone) => bone.name === name); link >= 0; link = bones[link]?.parent ?? -1) {
    links.push(link);
  }
  return links;
}

/** The joints that an arm solves for: those between its base and tip, with a mimic's leader in its place. */
export function solvedJoints(rig: Rig, { base, tip }: { base: string; tip: string }): string[] {
  const fixed = linksUpFrom(rig, base);
  const chain = linksUpFrom(rig, tip).filter((link) => !fixed.includes(link));
  return rig.joints.filter(({ bone }) => chain.includes(bone)).map(({ name, mimic }) => mimic?.joint ?? name);
}

/** The joints that hang below the last one that an arm solves for, such as a gripper's. */
export function jointsBelow(rig: Rig, { tip }: Arm): RobotJoint[] {
  const wrist = linksUpFrom(rig, String(tip)).find((link) => rig.joints.some(({ bone }) => bone === link));
  if (wrist === undefined) return [];
  return rig.joints.filter(
    ({ bone }) => bone !== wrist && linksUpFrom(rig, rig.bones[bone]?.name ?? "").includes(wrist),
  );
}
