// What stands in a room besides its actors, in the room's space.

import type { Quat, Vec3 } from "./things.ts";

export interface GroundPlane {
  type: "plane";
  point?: Vec3;
  normal?: Vec3;
}

/** Give `heights` or `noise`. */
export interface GroundHeightfield {
  type: "heightfield";
  center?: Vec3;
  /** Along x and z, or one number for both. */
  size: number | [x: number, z: number];
  /** Rows from the least z to the greatest, each from the least x to the greatest. */
  heights?: number[][];
  noise?: { seed?: number; amplitude?: number; wavelength?: number; octaves?: number; roughness?: number };
  cell?: number;
}

export interface GroundBoxes {
  type: "boxes";
  boxes: { center?: Vec3; size: Vec3; rotation?: Quat }[];
}

export interface GroundStairs {
  type: "stairs";
  position?: Vec3;
  rotation?: Quat;
  steps?: number;
  rise?: number;
  run?: number;
  width?: number;
  landing?: number;
  descend?: boolean;
  footing?: number;
}

/** Give `rig` or `path`. */
export interface GroundMesh {
  type: "mesh";
  rig?: string;
  path?: string;
  position?: Vec3;
  rotation?: Quat;
  scale?: number;
  /** In a room's description: where the server offers the model. */
  url?: string;
}

export type GroundShape = GroundPlane | GroundHeightfield | GroundBoxes | GroundStairs | GroundMesh;
export type Ground = GroundShape | GroundShape[];

export type Collider =
  | { type: "sphere"; center?: Vec3; radius: number }
  | { type: "capsule"; start?: Vec3; end?: Vec3; radius: number }
  | { type: "plane"; point?: Vec3; normal?: Vec3 };
