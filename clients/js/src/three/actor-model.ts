import { Group, type Object3D, type SkinnedMesh } from "three";
import type { GLTF } from "three/addons/loaders/GLTFLoader.js";
import { type BinaryActor, FLOATS_PER_BONE, type Frame } from "../frame.ts";
import type { Layout, Skeleton } from "../things.ts";
import { AvatarMaterials, type Vrm } from "./avatar.ts";
import { type Document, findMisfit, ModelMismatchError } from "./match.ts";
import { linkMorphs, type MorphLink } from "./morphs.ts";
import { cloneNodes, descendantsOf, findNodes, type Nodes } from "./nodes.ts";

export interface BindOptions {
  /** Drives a copy of the model, and leaves `gltf.scene` alone. For several actors of one rig. */
  clone?: boolean;
}

/** The scenes that an actor drives. */
const taken = new WeakSet<Object3D>();

/** A three.js model that follows one actor. */
export class ActorModel {
  readonly actor: string;
  /** Add this to a scene. It has the actor's placement, and is visible while frames have the actor. */
  readonly object = new Group();
  readonly #json: Document;
  readonly #nodes: Nodes;
  readonly #materials: AvatarMaterials | null;
  /** What gives the model back as it was. Null once that is done. */
  #undo: (() => void)[] | null = [];
  #layout: Layout | null = null;
  /** In the layout's order, or null if it does not have the actor. */
  #links: { bones: Object3D[]; morphs: MorphLink[]; skeleton: Skeleton } | null = null;

  /** Use `bindActor`. */
  constructor(gltf: GLTF, nodes: Nodes, actor: string) {
    const { scene } = nodes;
    const vrm: Vrm | undefined = gltf.userData.vrm;
    this.actor = actor;
    this.#json = gltf.parser.json;
    this.#nodes = nodes;
    this.#materials = vrm ? new AvatarMaterials(vrm) : null;
    if (scene !== gltf.scene) this.#materials?.separate(nodes);
    // Its humanoid, eyes, expressions, constraints and springs would all write over what the server has solved.
    else if (vrm) this.#override(vrm, "update", () => {});

    // The placement is all that places an actor. It has the half turn that `rotateVRM0` would give a second time.
    this.#override(scene, "matrixAutoUpdate", false);
    scene.matrix.identity();
    for (const object of descendantsOf(scene)) {
      // three.js keeps a skin's bounds from its first pose, and would cull one that has moved out of them.
      if ((object as SkinnedMesh).isSkinnedMesh) this.#override(object, "frustumCulled", false);
    }
    // Frames have the file's own transforms, and not those that the loader makes of an exported pivot.
    for (const object of nodes.objects) if (object?.pivot) this.#override(object, "pivot", null);
    this.object.name = actor;
    this.object.visible = false;
    this.object.add(scene);
    taken.add(scene);
  }

  /** The object of a bone, by the server's name for it, once a frame has had the actor. Props can be added to it. */
  bone(name: string): Object3D | undefined {
    return this.#links?.bones[this.#links.skeleton.bones.findIndex((bone) => bone.name === name)];
  }

  /**
   * Shows a frame in `local` space. If the actor has another model, it hides this one and throws a
   * `ModelMismatchError`, once for each layout.
   */
  update(frame: Frame<"trs" | "compact"> | null): void {
    if (!this.#undo) return;
    this.object.visible = false;
    if (frame && frame.layout !== this.#layout) this.#match(frame.layout);
    const pose = frame?.actors.get(this.actor);
    if (!frame || !pose || !this.#links) return;
    this.#pose(this.#links.bones, pose);
    for (const { morph, mesh, target } of this.#links.morphs) {
      (mesh.morphTargetInfluences as number[])[target] = pose.weights[morph] as number;
    }
    this.#materials?.show(pose.weights, frame.time);
    this.object.visible = true;
  }

  /** Takes the model off the scene, and frees what was made for a clone. What was loaded stays the caller's. */
  dispose(): void {
    if (!this.#undo) return;
    const { scene } = this.#nodes;
    for (const undo of this.#undo) undo();
    this.#undo = null;
    this.#links = null;
    this.#materials?.dispose();
    // A skeleton makes its texture again if it is ever drawn again.
    for (const object of descendantsOf(scene)) (object as Partial<SkinnedMesh>).skeleton?.dispose();
    this.object.removeFromParent().remove(scene);
    taken.delete(scene);
  }

  #override<T, Key extends keyof T>(owner: T, key: Key, value: T[Key]): void {
    const before = owner[key];
    owner[key] = value;
    this.#undo?.push(() => {
      owner[key] = before;
    });
  }

  #match(layout: Layout): void {
    this.#layout = layout;
    this.#links = null;
    if (layout.space !== "local" || (layout.format !== "trs" && layout.format !== "compact")) {
      throw new RangeError(`a model needs "trs" frames in "local" space, as play({ space: "local" }) gives them`);
    }
    const skeleton = layout.skeletons[layout.actors.find(({ actor }) => actor === this.actor)?.skeleton ?? -1];
    if (!skeleton) return;
    const bones = skeleton.bones.map(({ node }) => this.#nodes.objects[node ?? -1]);
    const absent = skeleton.bones[bones.indexOf(undefined)];
    const misfit = findMisfit(this.#json, skeleton) ?? (absent && `its bone "${absent.name}" is not in the scene`);
    if (misfit) {
      const remedy = skeleton.url ? `. The server has the actor's own at ${skeleton.url}` : "";
      throw new ModelMismatchError(`this is not the model of the actor "${this.actor}": ${misfit}${remedy}`);
    }
    const morphs = linkMorphs(this.#json, this.#nodes, skeleton.morphs);
    this.#links = { bones: bones as Object3D[], morphs, skeleton };
    this.#materials?.match(skeleton.morphs);
  }

  #pose(bones: Object3D[], { placement, data }: BinaryActor): void {
    this.object.position.fromArray(placement.position);
    this.object.quaternion.fromArray(placement.rotation);
    this.object.scale.setScalar(placement.scale);
    let offset = 0;
    for (const bone of bones) {
      bone.position.fromArray(data, offset);
      bone.quaternion.fromArray(data, offset + 3);
      bone.scale.fromArray(data, offset + 7);
      // three-vrm turns this off for the joints of its springs.
      if (!bone.matrixAutoUpdate) bone.updateMatrix();
      offset += FLOATS_PER_BONE.trs;
    }
  }
}

/** Ties what `GLTFLoader` loaded to an actor, which need not be in the room yet. */
export async function bindActor(gltf: GLTF, actor: string, { clone = false }: BindOptions = {}): Promise<ActorModel> {
  if (!gltf?.parser || !gltf.scene) throw new TypeError("bindActor needs all that GLTFLoader gave, not only its scene");
  const nodes = await findNodes(gltf);
  if (!clone && taken.has(gltf.scene)) {
    throw new Error(`this model already follows an actor; bind "${actor}" with { clone: true }`);
  }
  return new ActorModel(gltf, clone ? cloneNodes(nodes) : nodes, actor);
}
