// The ground's shapes, as the surfaces that the server traces.

import type { GroundBoxes, GroundHeightfield, GroundMesh, GroundPlane, GroundStairs, Quat, Vec3 } from "sinew-client";
import {
  BoxGeometry,
  BufferGeometry,
  Float32BufferAttribute,
  Group,
  InstancedMesh,
  type Material,
  MathUtils,
  Matrix4,
  Mesh,
  type Object3D,
  Plane,
  PlaneGeometry,
  Quaternion,
  Vector3,
} from "three";
import { GLTFLoader } from "three/addons/loaders/GLTFLoader.js";
import { fetchModel } from "../cast/model.ts";
import { type Grid, gridOf } from "./heights.ts";

interface Placed {
  position?: Vec3 | undefined;
  rotation?: Quat | undefined;
  scale?: number;
}

/** A heightfield is cut into tiles, so that what is out of sight, or off a ray, costs nothing. */
const LEAST_TILE_CELLS = 16;
const MOST_TILES_A_SIDE = 24;

function quaternionOf(rotation: Quat = [0, 0, 0, 1]): Quaternion {
  return new Quaternion(...rotation).normalize();
}

function place<T extends Object3D>(object: T, { position = [0, 0, 0], rotation, scale = 1 }: Placed): T {
  object.position.fromArray(position);
  object.quaternion.copy(quaternionOf(rotation));
  object.scale.setScalar(scale);
  return object;
}

/** A square that stands for an endless plane, wherever it is looked at. */
export class EndlessPlane extends Mesh {
  readonly #plane: Plane;

  constructor({ point = [0, 0, 0], normal = [0, 1, 0] }: Omit<GroundPlane, "type">, material: Material) {
    super(new PlaneGeometry(2, 2), material);
    this.#plane = new Plane().setFromNormalAndCoplanarPoint(new Vector3(...normal).normalize(), new Vector3(...point));
    this.lookAt(this.#plane.normal);
  }

  cover(centre: Vector3, radius: number): void {
    this.#plane.projectPoint(centre, this.position);
    this.scale.setScalar(radius);
  }
}

/** From the points to either side, which may be another tile's, so that tiles meet without a seam. */
function normalAt({ pointAt, columns, rows }: Grid, column: number, row: number): Vector3 {
  const at = (across: number, along: number) =>
    new Vector3(...pointAt(MathUtils.clamp(column + across, 0, columns), MathUtils.clamp(row + along, 0, rows)));
  return at(0, 1)
    .sub(at(0, -1))
    .cross(at(1, 0).sub(at(-1, 0)))
    .normalize();
}

function tileOf(grid: Grid, firstColumn: number, firstRow: number, cells: number): BufferGeometry {
  const [columns, rows] = [Math.min(cells, grid.columns - firstColumn), Math.min(cells, grid.rows - firstRow)];
  const [points, normals, corners]: [number[], number[], number[]] = [[], [], []];
  for (let row = 0; row <= rows; row++) {
    for (let column = 0; column <= columns; column++) {
      const near = points.length / 3;
      const far = near + columns + 1;
      points.push(...grid.pointAt(firstColumn + column, firstRow + row));
      normals.push(...normalAt(grid, firstColumn + column, firstRow + row));
      if (row < rows && column < columns) corners.push(near, far, far + 1, near, far + 1, near + 1);
    }
  }
  return new BufferGeometry()
    .setAttribute("position", new Float32BufferAttribute(points, 3))
    .setAttribute("normal", new Float32BufferAttribute(normals, 3))
    .setIndex(corners);
}

export function createHeightfield(shape: GroundHeightfield, material: Material): Object3D {
  const grid = gridOf(shape);
  const cells = Math.max(LEAST_TILE_CELLS, Math.ceil(Math.max(grid.columns, grid.rows) / MOST_TILES_A_SIDE));
  const field = place(new Group(), { position: shape.center });
  for (let row = 0; row < grid.rows; row += cells) {
    for (let column = 0; column < grid.columns; column += cells) {
      field.add(new Mesh(tileOf(grid, column, row, cells), material));
    }
  }
  return field;
}

export function createBoxes(boxes: GroundBoxes["boxes"], material: Material): Object3D {
  const all = new InstancedMesh(new BoxGeometry(), material, boxes.length);
  // Instances are floats, which far from the origin must be relative to something near.
  all.position.fromArray(boxes[0]?.center ?? [0, 0, 0]);
  for (const [index, { center = [0, 0, 0], size, rotation }] of boxes.entries()) {
    const offset = new Vector3(...center).sub(all.position);
    all.setMatrixAt(index, new Matrix4().compose(offset, quaternionOf(rotation), new Vector3(...size)));
  }
  return all;
}

export function createStairs(shape: GroundStairs, material: Material): Object3D {
  const { steps = 5, rise = 0.15, run = 0.3, width = 2, landing = 1, descend = false, footing = 0.5 } = shape;
  const count = descend ? 2 * steps - 1 : steps;
  const boxes: GroundBoxes["boxes"] = [];
  for (let index = 0, start = 0; index < count; index++) {
    const level = index < steps ? index + 1 : count - index;
    const [height, depth] = [level * rise + footing, level === steps ? landing : run];
    boxes.push({ center: [0, height / 2 - footing, start + depth / 2], size: [width, height, depth] });
    start += depth;
  }
  return place(new Group(), shape).add(createBoxes(boxes, material));
}

/** Each mesh of a model where its node puts it, with no skin, morph or instances. `plain` is for those with no material. */
export async function loadMesh(shape: GroundMesh, url: URL, plain: Material): Promise<Object3D> {
  const { scene, parser } = await new GLTFLoader().parseAsync(await fetchModel(url), "");
  const model = place(new Group(), shape);
  const nodes: Object3D[] = scene ? [scene] : await parser.getDependencies("node");
  for (const root of nodes.filter(({ parent }) => !parent)) {
    root.updateMatrixWorld();
    root.traverse((part) => {
      if (!(part instanceof Mesh)) return;
      part.geometry.morphAttributes = {};
      const mesh = new Mesh(part.geometry, parser.associations.get(part.material) ? part.material : plain);
      mesh.matrix.copy(part.matrixWorld);
      mesh.matrixAutoUpdate = false;
      model.add(mesh);
    });
  }
  return model;
}
