import { type Bone as BoneDescription, type RigBone, readMatrix, type Skeleton, type Skinning } from "sinew-client";
import { Bone, Box3, type Color, Group, type Ray, Vector3 } from "three";
import { Capsules } from "../robots/capsules.ts";
import type { RobotModel } from "../robots/robot-model.ts";
import { Palette, type Skin } from "../skin/palette.ts";
import { BoneShapes, OVERLAY_BONES, SOLID_BONES } from "./bone-shapes.ts";
import { type Joint, type JointTree, lengthOf, linkJoints } from "./joints.ts";
import { KeptPose, type Posed } from "./kept-pose.ts";
import type { Model } from "./model.ts";
import { OwnMaterials } from "./own-materials.ts";
import { Part } from "./part.ts";

export interface BodyHit {
  /** The bone whose skin weights are strongest there, or its nearest joint. */
  joint: Joint;
  point: Vector3;
  distance: number;
}

const SHRUNK = new Vector3().setScalar(1e-3);

function createBone({ name }: BoneDescription): Bone {
  const bone = new Bone();
  bone.name = name;
  // Matrices come whole from the stream: position, rotation and scale could not hold shear.
  bone.matrixAutoUpdate = false;
  bone.matrixWorldAutoUpdate = false;
  return bone;
}

/** An actor as it is drawn: a model on streamed bones, or a bare skeleton if the model has nothing to draw. */
export class Figure extends Group {
  readonly bones: Bone[];
  readonly bounds = new Box3();
  readonly parts: Part[] = [];
  readonly materials: OwnMaterials;
  /** It is a VRM 0.x avatar, so the placement in a frame is turned round from the actor's own. */
  readonly facesBack: boolean;
  readonly #positions: Vector3[];
  readonly #palettes = new Map<Skin, Palette>();
  readonly #tree: JointTree;
  readonly #ends: { joint: Joint; bone: Bone; local: Vector3 }[] = [];
  readonly #skeleton: BoneShapes;
  readonly #capsules: Capsules | null;
  readonly #pose = new KeptPose();
  #skinning: Skinning | null = null;
  #jointRadius = 0;
  #hidden: number[] = [];

  constructor(name: string, { bones, morphs }: Skeleton, model: Model, robot: RobotModel | null, tint: Color | null) {
    super();
    this.name = name;
    this.bones = bones.map(createBone);
    this.facesBack = model.some((part) => part.facesBack);
    this.materials = new OwnMaterials(morphs, tint);
    this.#positions = bones.map(() => new Vector3());
    this.#capsules = robot && new Capsules(robot, this.bones);
    if (this.#capsules) this.add(this.#capsules);

    const ofNode = new Map(bones.map(({ node }, index) => [node, this.bones[index] as Bone]));
    for (const source of model) {
      const bone = source.mount ? this.bones[source.mount.bone] : ofNode.get(source.node);
      if (!bone) continue;
      const palette = source.skin && this.#paletteOf(source.skin, ofNode);
      const firstMorph = morphs.findIndex(({ node }) => node === source.node);
      const part = new Part(source, bone, palette, firstMorph);
      this.materials.adopt(part.object, source.binds ?? []);
      this.parts.push(part);
    }

    const skinning = new Set([...this.#palettes.values()].flatMap((palette) => palette.bones));
    const isJoint = (index: number) => skinning.size === 0 || skinning.has(this.bones[index] as Bone);
    this.#tree = linkJoints(bones, this.#positions, isJoint);
    this.#skeleton = new BoneShapes(this.bare ? SOLID_BONES : OVERLAY_BONES, this.joints.length);
    this.#skeleton.visible = this.bare;
    this.add(this.#skeleton);
    for (const part of this.parts) this.add(part.object);
  }

  get joints(): readonly Joint[] {
    return this.#tree.joints;
  }

  get bare(): boolean {
    return this.parts.length === 0 && !this.isRobot;
  }

  get isRobot(): boolean {
    return this.#capsules !== null;
  }

  get skeletonShown(): boolean {
    return this.#skeleton.visible;
  }

  /** How large to draw this figure's joints. */
  get jointRadius(): number {
    return this.#jointRadius;
  }

  bone(nameOrIndex: string | number): Bone | undefined {
    return this.bones.find(({ name }, index) => name === nameOrIndex || index === nameOrIndex);
  }

  /** Takes the bones' roles and ends. `details` is by the bone's name. */
  setDetails(details: ReadonlyMap<string, RigBone>): void {
    for (const [index, bone] of this.bones.entries()) {
      const joint = this.#tree.ofBone[index];
      if (joint?.name !== bone.name) continue;
      const { role = null, end } = details.get(bone.name) ?? {};
      joint.role = role;
      if (end) this.#ends.push({ joint, bone, local: new Vector3(...end) });
    }
    this.#placeEnds();
    this.showSkeleton(this.skeletonShown);
  }

  showSkeleton(shown: boolean): void {
    this.#skeleton.visible = shown || this.bare;
    if (this.#skeleton.visible) this.#skeleton.draw(this.joints, this.#jointRadius);
  }

  /** From the next pose on, draws these bones shrunk into the first of them, as a headset's wearer needs of the head. */
  hide(bones: number[]): void {
    if (bones === this.#hidden) return;
    this.#hidden = bones;
    this.#skinning = null;
  }

  /** Takes an actor of a world-space `matrices` frame, and says whether it looks different from before. */
  setPose(posed: Posed, skinning: Skinning): boolean {
    if (!this.#pose.take(posed) && skinning === this.#skinning) return false;
    const { data: pose, weights } = posed;
    this.#skinning = skinning;
    for (const [index, { matrixWorld }] of this.bones.entries()) {
      readMatrix(pose, index, matrixWorld.elements);
      this.#positions[index]?.setFromMatrixPosition(matrixWorld);
    }
    for (const index of this.#hidden) {
      const { matrixWorld } = this.bones[index] as Bone;
      readMatrix(pose, this.#hidden[0] as number, matrixWorld.elements);
      this.#positions[index]?.setFromMatrixPosition(matrixWorld.scale(SHRUNK));
    }

    this.materials.express(weights);
    this.bounds.makeEmpty();
    for (const palette of this.#palettes.values()) palette.follow(skinning);
    for (const part of this.parts) this.bounds.union(part.follow(weights));
    if (this.#capsules) this.bounds.union(this.#capsules.follow());
    if (this.bare) this.bounds.setFromPoints(this.#positions);
    this.#placeEnds();
    this.#jointRadius = this.#measureJointRadius();
    if (this.bare) this.bounds.expandByScalar(2 * this.#jointRadius);
    this.showSkeleton(this.skeletonShown);
    return true;
  }

  /** The nearest point at which a ray meets the body. */
  intersect(ray: Ray): BodyHit | null {
    const [hit] = this.parts.flatMap((part) => part.intersect(ray)).sort((a, b) => a.distance - b.distance);
    const joint = hit && this.#tree.ofBone[this.bones.indexOf(hit.bone)];
    return joint ? { joint, point: hit.point, distance: hit.distance } : null;
  }

  override dispose(): void {
    this.removeFromParent();
    this.#skeleton.dispose();
    this.materials.dispose();
    this.#capsules?.dispose();
    for (const palette of this.#palettes.values()) palette.dispose();
  }

  #placeEnds(): void {
    for (const { joint, bone, local } of this.#ends) {
      joint.end = (joint.end ?? new Vector3()).copy(local).applyMatrix4(bone.matrixWorld);
      if (this.bare && !this.bounds.isEmpty()) this.bounds.expandByPoint(joint.end);
    }
  }

  /** The parts that share a skin share its palette. */
  #paletteOf(skin: Skin, ofNode: Map<number | null, Bone>): Palette {
    const known = this.#palettes.get(skin);
    if (known) return known;
    const bones = skin.nodes.map((node) => ofNode.get(node) ?? new Bone());
    const palette = new Palette(skin, bones);
    this.#palettes.set(skin, palette);
    return palette;
  }

  /** Goes by the bones' lengths where there are any, as they do not change with the pose. */
  #measureJointRadius(): number {
    const longest = this.joints.reduce((length, joint) => Math.max(length, lengthOf(joint)), 0);
    const total = this.joints.reduce((length, joint) => length + lengthOf(joint), 0);
    if (longest === 0) return 0.008 * this.bounds.getSize(new Vector3()).length() || 0.03;
    return this.bare
      ? Math.min(0.06 * longest, 0.02 * total)
      : Math.min(0.04 * longest, total / Math.sqrt(this.joints.length) / 70);
  }
}
