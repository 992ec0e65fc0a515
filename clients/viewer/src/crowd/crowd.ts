import { type Actor, type BinaryActor, readMatrix, type Skeleton } from "sinew-client";
import { Group, Matrix4, Sphere, Vector3 } from "three";
import type { Model } from "../cast/model.ts";
import type { Sight } from "../stage/sight.ts";
import { Batch, capacityFor } from "./batch.ts";
import { type Level, simplify, wholeLevel } from "./levels.ts";
import { type Block, blocksOf, Member } from "./member.ts";
import { type Piece, piecesOf } from "./pieces.ts";

/** By how many pixels a level may stray from the model, if there are triangles to spare. */
const TOLERANCE = 0.4;
const TOLERANCE_STEP = 1.2;
/** An actor within this many of its sizes of the picture is drawn, for its shadow's sake. */
const SIGHT_MARGIN = 1;

export interface CrowdHost {
  onLoad(): void;
  onError(message: string): void;
}

/** The members that are to be drawn at one level. */
interface Tier {
  level: Level;
  /** Only the first `count` mean anything: the array keeps its length, so that no picture leaves garbage. */
  members: Member[];
  count: number;
  batches: Batch[];
}

const sphere = new Sphere();

/** The length that one unit of a piece has in the room. A piece that is scaled away is taken as it is modelled. */
function unitOf({ skin, patches }: Piece, { pose, scale }: Member): number {
  const matrix = new Matrix4();
  const units = patches.map(({ joint }) => {
    readMatrix(pose.data, skin.bones[joint] ?? 0, matrix.elements);
    return matrix.multiply(skin.inverseBinds[joint] ?? new Matrix4()).getMaxScaleOnAxis();
  });
  return Math.max(...units) || scale;
}

/** Many actors of one rig, drawn with instancing, each at the level that its size in the picture needs. */
export class Crowd extends Group {
  readonly members = new Map<string, Member>();
  readonly #host: CrowdHost;
  readonly #pieces: Piece[];
  readonly #blocks: Block[];
  readonly #capacity: number;
  /** The finest first. */
  #tiers: Tier[] = [];
  /** The diagonal of an actor at scale 1; null until one has been posed. */
  #size: number | null = null;

  constructor(model: Model, skeleton: Skeleton, host: CrowdHost) {
    super();
    this.#host = host;
    this.#pieces = piecesOf(model, skeleton);
    this.#blocks = blocksOf(this.#pieces);
    this.#capacity = capacityFor(this.#pieces);
  }

  /** Until its levels are made, it draws nothing. */
  get loading(): boolean {
    return this.#tiers.length === 0;
  }

  /** The diagonal of its first actor, or null until that has been posed. */
  get actorSize(): number | null {
    const [first] = this.members.values();
    return this.#size && first ? this.#size * first.scale : null;
  }

  enlist(name: string): Member {
    const member = this.members.get(name) ?? new Member(name);
    this.members.set(name, member);
    return member;
  }

  /** Says whether the member looks different from before. */
  pose(member: Member, actor: BinaryActor, described: Actor | undefined): boolean {
    const changed = member.follow(actor, described, this.#blocks);
    if (this.#size === null) void this.#makeLevels(member);
    return changed;
  }

  /** Call before each picture. `triangles` is how many it should keep to. */
  face(sight: Sight, triangles: number): void {
    if (this.loading) return;
    this.#measure(sight);
    let tolerance = TOLERANCE;
    const fewest = this.#tiers.at(-1) as Tier;
    // This ends, as a tolerance that is large enough leaves all in the last tier.
    while (this.#sort(tolerance) > Math.max(triangles, fewest.count * fewest.level.triangles)) {
      tolerance *= TOLERANCE_STEP;
    }
    for (const tier of this.#tiers) this.#show(tier);
  }

  override dispose(): void {
    this.removeFromParent();
    for (const { batches } of this.#tiers) for (const batch of batches) batch.dispose();
  }

  async #makeLevels(sample: Member): Promise<void> {
    const size = sample.bounds.getSize(new Vector3()).length();
    this.#size = size / sample.scale;
    const levels = [wholeLevel(this.#pieces)];
    try {
      const sizes = this.#pieces.map((piece) => size / unitOf(piece, sample));
      levels.push(...(await simplify(this.#pieces, sizes)));
    } catch (error) {
      this.#host.onError(`Drawing the crowd of "${sample.name}" in full detail, as ${(error as Error).message}`);
    }
    this.#tiers = levels.map((level) => ({ level, members: [], count: 0, batches: [] }));
    this.#host.onLoad();
  }

  #measure(sight: Sight): void {
    for (const member of this.members.values()) {
      const size = (this.#size || 1) * member.scale;
      member.bounds.getCenter(sphere.center);
      sphere.radius = (0.5 + SIGHT_MARGIN) * size;
      member.pixels = sight.takesIn(sphere) ? sight.pixelsOf(size, sphere.center) : 0;
    }
  }

  /** Puts each member in the coarsest tier that is good enough, and gives the triangles that they then take. */
  #sort(tolerance: number): number {
    const tiers = this.#tiers;
    let triangles = 0;
    for (const tier of tiers) tier.count = 0;
    for (const member of this.members.values()) {
      if (member.singledOut || !(member.pixels > 0)) continue;
      let index = tiers.length - 1;
      while ((tiers[index] as Tier).level.error * member.pixels > tolerance) index--;
      const tier = tiers[index] as Tier;
      tier.members[tier.count++] = member;
      triangles += tier.level.triangles;
    }
    return triangles;
  }

  #show({ level, members, count, batches }: Tier): void {
    for (const batch of batches) batch.visible = false;
    for (let first = 0, index = 0; first < count; first += this.#capacity, index++) {
      const batch = batches[index] ?? new Batch(this.#pieces, level, this.#capacity);
      if (!batch.parent) this.add(batch);
      batches[index] = batch;
      batch.show(members, first, Math.min(count - first, this.#capacity));
    }
  }
}
