import type { Collider, Ground, GroundMesh, GroundShape } from "sinew-client";
import { Group, InstancedMesh, Mesh, type Object3D, type Ray, Raycaster, Vector3 } from "three";
import { disposeMaterial } from "../cast/model.ts";
import { createCollider } from "./colliders.ts";
import { createBoxes, createHeightfield, createStairs, EndlessPlane, loadMesh } from "./shapes.ts";
import { Surfaces } from "./surface.ts";

export interface SceneryHost {
  /** Where to fetch a mesh's `url`. */
  resolve(url: string): URL;
  /** A model has arrived. */
  onLoad(): void;
  onError(message: string): void;
}

export interface Spot {
  point: Vector3;
  normal: Vector3;
}

/** Metres above a point from which the land is looked for. */
const SKY_HEIGHT = 1000;

/** The objects that stand for a list of descriptions. One whose description stays the same is not made again. */
class Exhibits<T> extends Group {
  #shown = new Map<string, Object3D>();
  readonly #create: (description: T) => Object3D;
  readonly #discard: (mesh: Mesh) => void;

  constructor(create: (description: T) => Object3D, discard: (mesh: Mesh) => void) {
    super();
    this.#create = create;
    this.#discard = discard;
  }

  /** Says whether anything has changed. */
  show(descriptions: T[]): boolean {
    const before = this.#shown;
    // A null counts as absent, as it does for the server.
    const texts = descriptions.map((one) => JSON.stringify(one, (_, value) => value ?? undefined));
    this.#shown = new Map(
      [...new Set(texts)].map((text) => [text, before.get(text) ?? this.#create(JSON.parse(text))]),
    );

    const gone = [...before].filter(([text]) => !this.#shown.has(text));
    for (const [, object] of gone) {
      object.removeFromParent().traverse((part) => part instanceof Mesh && this.#discard(part));
    }
    for (const object of this.#shown.values()) this.add(object);
    return gone.length > 0 || this.#shown.size !== before.size;
  }
}

function castShadows(object: Object3D): Object3D {
  object.traverse((part) => {
    part.castShadow = !(part instanceof EndlessPlane);
    part.receiveShadow = true;
  });
  return object;
}

/** The room's ground and colliders. */
export class Scenery extends Group {
  readonly #surfaces = new Surfaces();
  readonly #ground = new Exhibits<GroundShape>(
    (shape) => castShadows(this.#createShape(shape)),
    (mesh) => this.#discardShape(mesh),
  );
  readonly #colliders = new Exhibits<Collider>(createCollider, (mesh) => mesh.geometry.dispose());
  #described: Ground | null = null;
  #host: SceneryHost | null = null;

  constructor() {
    super();
    this.add(this.#ground, this.#colliders);
  }

  get hasGround(): boolean {
    return this.#ground.children.length > 0;
  }

  /** Says whether anything has changed. */
  show(ground: Ground | null, colliders: Collider[], host: SceneryHost): boolean {
    this.#host = host;
    const changed = ground !== this.#described && this.#ground.show([ground ?? []].flat());
    this.#described = ground;
    return this.#colliders.show(colliders) || changed;
  }

  /** Ground shows up to `range` from `focus`, and a collider's plane up to `near`. `cell` is that of the grid. */
  centreOn(focus: Vector3, near: number, range: number, cell: number): void {
    this.#surfaces.centreOn(focus, range, cell);
    for (const shape of this.#ground.children) if (shape instanceof EndlessPlane) shape.cover(focus, 2 * range);
    for (const shape of this.#colliders.children) if (shape instanceof EndlessPlane) shape.cover(focus, near);
  }

  /** Where a ray first meets the ground. */
  intersect({ origin, direction }: Ray): Spot | null {
    this.#ground.updateMatrixWorld();
    const [hit] = new Raycaster(origin, direction).intersectObject(this.#ground);
    if (!hit?.face) return null;
    const toRoom = hit.object.matrixWorld.clone();
    if (hit.object instanceof InstancedMesh)
      toRoom.multiply(hit.object.getMatrixAt(hit.instanceId ?? 0, toRoom.clone()));
    const normal = new Vector3().copy(hit.face.normal).transformDirection(toRoom.invert().transpose());
    return { point: hit.point, normal: normal.dot(direction) > 0 ? normal.negate() : normal };
  }

  /** The height of the highest plane or heightfield over or under a point. What is built on them does not count. */
  landHeightAt({ x, y, z }: Vector3): number | null {
    if (!this.hasGround) return null;
    this.#ground.updateMatrixWorld();
    const hits = new Raycaster(new Vector3(x, y + SKY_HEIGHT, z), new Vector3(0, -1, 0)).intersectObjects(this.#land());
    return hits[0]?.point.y ?? null;
  }

  #land(): Object3D[] {
    const isLand = (object?: Object3D) => object instanceof Mesh && object.material === this.#surfaces.land;
    return this.#ground.children.filter((shape) => isLand(shape) || isLand(shape.children[0]));
  }

  #createShape(shape: GroundShape): Object3D {
    const { land, stone } = this.#surfaces;
    if (shape.type === "plane") return new EndlessPlane(shape, land);
    if (shape.type === "heightfield") return createHeightfield(shape, land);
    if (shape.type === "boxes") return createBoxes(shape.boxes, stone);
    if (shape.type === "stairs") return createStairs(shape, stone);
    const holder = new Group();
    void this.#load(shape, holder);
    return holder;
  }

  /** A model that is no longer wanted goes with its holder, before anything of it reaches the GPU. */
  async #load(shape: GroundMesh, holder: Group): Promise<void> {
    if (!this.#host || !shape.url) return;
    try {
      holder.add(castShadows(await loadMesh(shape, this.#host.resolve(shape.url), this.#surfaces.sheet)));
      this.#host.onLoad();
    } catch (error) {
      if (holder.parent) this.#host.onError(`The ground's model did not load: ${(error as Error).message}`);
    }
  }

  #discardShape(mesh: Mesh): void {
    const shared: unknown[] = Object.values(this.#surfaces);
    mesh.geometry.dispose();
    if (mesh instanceof InstancedMesh) mesh.dispose();
    for (const material of [mesh.material].flat()) if (!shared.includes(material)) disposeMaterial(material);
  }
}
