// The three-vrm side of the benchmark. It answers lines from main.c with raw numbers:
//   the work as JSON    one byte, once the actors are set up
//   a number of ticks   doubles: the CPU seconds that they took, then each joint's rotation, actor by actor
import { readFileSync } from "node:fs";
import { createInterface } from "node:readline";
import { type VRMSpringBoneJoint, VRMSpringBoneLoaderPlugin, type VRMSpringBoneManager } from "@pixiv/three-vrm";
import { Group, type Object3D } from "three";
import { GLTFLoader } from "three/addons/loaders/GLTFLoader.js";

interface Place {
  position: number[];
  rotation: number[];
}

interface Work {
  model: string;
  rate: number;
  actors: number;
  stagger: number;
  nodes: number[];
  path: Place[];
}

interface Actor {
  scene: Object3D;
  springs: VRMSpringBoneManager;
  joints: Object3D[];
  tick: number;
}

function place(work: Work, { scene, tick }: Actor) {
  const { position, rotation } = work.path[tick % work.path.length] as Place;
  scene.position.fromArray(position);
  scene.quaternion.fromArray(rotation);
}

/**
 * three-vrm measures each bone in every step, up to where its child was in the last, which stretches a bone that moves.
 * With the length held it follows the specification, and has less to do.
 */
function measureOnce(joint: VRMSpringBoneJoint) {
  const inner = joint as unknown as { _calcWorldSpaceBoneLength(): void };
  inner._calcWorldSpaceBoneLength();
  inner._calcWorldSpaceBoneLength = alreadyMeasured;
}

function alreadyMeasured() {}

/** It has no meshes, on which three.js could spend time. */
async function makeActor(work: Work, file: ArrayBuffer, index: number): Promise<Actor> {
  const loader = new GLTFLoader()
    .register(() => ({ name: "no meshes", loadMesh: async () => new Group() }))
    .register((parser) => new VRMSpringBoneLoaderPlugin(parser));
  const { scene, parser, userData } = await loader.parseAsync(file, "");
  const joints = await Promise.all(work.nodes.map((node) => parser.getDependency("node", node)));
  const actor = { scene, springs: userData.vrmSpringBoneManager, joints, tick: index * work.stagger };
  place(work, actor);
  scene.updateMatrixWorld();
  actor.springs.setInitState();
  for (const joint of actor.springs.joints) measureOnce(joint);
  return actor;
}

function run(work: Work, actors: Actor[], ticks: number) {
  const start = process.cpuUsage();
  for (let tick = 0; tick < ticks; tick++) {
    for (const actor of actors) {
      actor.tick++;
      place(work, actor);
      actor.springs.update(1 / work.rate);
    }
  }
  const { user, system } = process.cpuUsage(start);
  const rotations = actors.flatMap(({ joints }) => joints.flatMap((joint) => joint.quaternion.toArray()));
  return new Float64Array([(user + system) / 1e6, ...rotations]);
}

let work: Work | undefined;
const actors: Actor[] = [];
for await (const line of createInterface({ input: process.stdin })) {
  if (work) {
    process.stdout.write(new Uint8Array(run(work, actors, Number(line)).buffer));
  } else {
    work = JSON.parse(line) as Work;
    const file = new Uint8Array(readFileSync(work.model)).buffer;
    while (actors.length < work.actors) actors.push(await makeActor(work, file, actors.length));
    process.stdout.write("\n");
  }
}
