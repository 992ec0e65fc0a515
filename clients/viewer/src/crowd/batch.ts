import {
  BufferAttribute,
  type BufferGeometry,
  Color,
  Group,
  InstancedMesh,
  type Material,
  Matrix4,
  ShaderMaterial,
  Sphere,
} from "three";
import { takesTint } from "../cast/tint.ts";
import { influencesOf, rankInfluences } from "../skin/influences.ts";
import { ENTRIES_PER_ROW } from "../skin/shaders.ts";
import { type Level, subset } from "./levels.ts";
import type { Member } from "./member.ts";
import { MOST_ROWS, Palettes } from "./palettes.ts";
import type { BoundSkin, Piece } from "./pieces.ts";
import { Sheet } from "./sheet.ts";

const WHITE = new Color(1, 1, 1);
const MORPHS_OF_INSTANCES = "#include <morphinstance_vertex>";

/** How many actors the textures of one batch can hold. */
export function capacityFor(pieces: Piece[]): number {
  const entries = Math.max(...pieces.map(({ skin }) => 1 + skin.bones.length));
  return Math.min(MOST_ROWS, Math.floor((MOST_ROWS * ENTRIES_PER_ROW) / entries));
}

function tieToFirstJoint(geometry: BufferGeometry): void {
  const zeros = new BufferAttribute(new Float32Array(4 * geometry.getAttribute("position").count), 4);
  geometry.setAttribute("skinIndex", zeros).setAttribute("skinWeight", zeros);
  geometry.deleteAttribute("joints_1").deleteAttribute("weights_1");
  rankInfluences(new Set([geometry]));
}

function jointsOf(geometry: BufferGeometry): Set<number> {
  const joints = new Set<number>();
  for (let vertex = 0; vertex < geometry.getAttribute("position").count; vertex++) {
    for (const { joint } of influencesOf(geometry, vertex)) joints.add(joint);
  }
  return joints;
}

/** MToon's shader lacks the chunk that three.js's own have. It does nothing in a mesh without instances. */
function allowMorphsOfInstances(material: Material): void {
  if (!(material instanceof ShaderMaterial) || material.vertexShader.includes(MORPHS_OF_INSTANCES)) return;
  material.vertexShader = material.vertexShader.replace("void main() {", `$&\n${MORPHS_OF_INSTANCES}\n`);
  material.needsUpdate = true;
}

/** One piece of many actors. three.js has no such mesh, but sets its shaders up for each of the two flags by itself. */
class SkinnedInstances extends InstancedMesh {
  readonly isSkinnedMesh = true;
  readonly bindMatrix = new Matrix4();
  readonly bindMatrixInverse = this.matrixWorld;
  readonly skeleton: Palettes;
  readonly #tinted: boolean;
  readonly #firstMorph: number;
  readonly #morphCount: number;
  readonly #weights: Sheet;

  constructor({ template, firstMorph }: Piece, geometry: BufferGeometry, palettes: Palettes, capacity: number) {
    super(geometry, template.material, capacity);
    const materials = [template.material].flat();
    this.skeleton = palettes;
    this.#tinted = materials.every(takesTint);
    this.#firstMorph = firstMorph;
    this.#morphCount = template.morphTargetInfluences?.length ?? 0;
    this.#weights = new Sheet(1 + this.#morphCount, 1, MOST_ROWS);
    if (this.#morphCount > 0) materials.forEach(allowMorphsOfInstances);
    this.renderOrder = template.renderOrder;
    this.matrixAutoUpdate = false;
    this.matrixWorldAutoUpdate = false;
    this.castShadow = true;
    this.receiveShadow = true;
    this.frustumCulled = false;
    this.boundingSphere = new Sphere();
  }

  /** Call after the palettes have followed the same members. */
  follow(members: Member[], first: number, count: number): void {
    this.count = count;
    // The matrix cancels out, but three.js reads from it which side of a triangle is the front.
    this.matrixWorld.makeScale(this.skeleton.mirrored ? -1 : 1, 1, 1);
    if (this.#tinted) {
      for (let index = 0; index < count; index++) this.setColorAt(index, members[first + index]?.tint ?? WHITE);
      if (this.instanceColor) this.instanceColor.needsUpdate = true;
    }
    if (this.#morphCount > 0) this.#morph(members, first, count);
  }

  override dispose(): void {
    super.dispose();
    this.geometry.dispose();
    this.#weights.dispose();
  }

  /** A row for each actor: the weight of the mesh itself, and then those of its targets. */
  #morph(members: Member[], first: number, count: number): void {
    this.#weights.open(count);
    const { floats, texture } = this.#weights;
    this.morphTexture = texture;
    for (let index = 0, next = 0; index < count; index++) {
      const { weights } = (members[first + index] as Member).pose;
      floats[next++] = 1;
      for (let target = 0; target < this.#morphCount; target++)
        floats[next++] = weights[this.#firstMorph + target] ?? 0;
    }
  }
}

/** Actors that are drawn at one level, in one call for each piece. */
export class Batch extends Group {
  readonly #palettes = new Map<BoundSkin, Palettes>();
  readonly #meshes: SkinnedInstances[] = [];

  constructor(pieces: Piece[], level: Level, capacity: number) {
    super();
    for (const [index, piece] of pieces.entries()) {
      const corners = level.corners[index];
      if (!corners?.length) continue;
      const geometry = subset(piece.geometry, corners);
      if (piece.rigid) tieToFirstJoint(geometry);
      const palettes = this.#palettes.get(piece.skin) ?? new Palettes(piece.skin);
      this.#palettes.set(piece.skin, palettes);
      palettes.use(jointsOf(geometry));
      const mesh = new SkinnedInstances(piece, geometry, palettes, capacity);
      this.#meshes.push(mesh);
      this.add(mesh);
    }
  }

  /** Draws `count` members, from `first` on. */
  show(members: Member[], first: number, count: number): void {
    this.visible = true;
    for (const palettes of this.#palettes.values()) palettes.follow(members, first, count);
    for (const mesh of this.#meshes) mesh.follow(members, first, count);
  }

  override dispose(): void {
    for (const palettes of this.#palettes.values()) palettes.dispose();
    for (const mesh of this.#meshes) mesh.dispose();
  }
}
