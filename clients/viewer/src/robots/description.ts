// What `rig.describe` and the room say of robots.

import type { Quat, Rig, RoomMirror, Solver, Vec3 } from "sinew-client";

export type Shape =
  | { shape: "box"; size: Vec3 }
  | { shape: "sphere"; radius: number }
  | { shape: "cylinder" | "capsule"; radius: number; length: number };

export type MeshFormat = "stl" | "dae" | "obj" | "glb";

export interface MeshFile {
  shape: "mesh";
  filename: string;
  scale: Vec3;
  format: MeshFormat | null;
  url: string | null;
}

export type Visual = (Shape | MeshFile) & {
  bone: number;
  position: Vec3;
  rotation: Quat;
  color: [red: number, green: number, blue: number, alpha: number] | null;
};

export interface RobotJoint {
  name: string;
  type: "revolute" | "continuous" | "prismatic";
  bone: number;
  axis: Vec3;
  mimic: { joint: string } | null;
}

export interface RobotRig extends Pick<Rig, "bones"> {
  joints: RobotJoint[];
  visuals: Visual[];
}

export function asRobot(rig: Rig): RobotRig | null {
  return "robot" in rig && rig.robot ? (rig as unknown as RobotRig) : null;
}

export type Arm = Extract<Solver, { type: "arm" }> & { actor: string };

export function armsOf({ actors }: RoomMirror): Arm[] {
  return [...actors.values()].flatMap(({ actor, solvers }) =>
    solvers.flatMap((solver) => (solver.type === "arm" ? [{ ...solver, actor }] : [])),
  );
}

function linksUpFrom({ bones }: RobotRig, name: string): number[] {
  const links = [];
  for (let link = bones.findIndex((bone) => bone.name === name); link >= 0; link = bones[link]?.parent ?? -1) {
    links.push(link);
  }
  return links;
}

/** The joints that an arm solves for: those between its base and tip, with a mimic's leader in its place. */
export function solvedJoints(rig: RobotRig, { base, tip }: { base: string; tip: string }): string[] {
  const fixed = linksUpFrom(rig, base);
  const chain = linksUpFrom(rig, tip).filter((link) => !fixed.includes(link));
  return rig.joints.filter(({ bone }) => chain.includes(bone)).map(({ name, mimic }) => mimic?.joint ?? name);
}
