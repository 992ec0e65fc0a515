// The three.js side of the benchmark. It answers lines from side_three.c with raw numbers:
//   the workload as JSON   one byte, once the actors are set up
//   a number of ticks      doubles: the CPU seconds that they took, then each bone's total height
//   "matrices"             floats: the top three rows of each matrix of each actor
import { readFileSync } from "node:fs";
import { createInterface } from "node:readline";
import { AnimationMixer, Object3D } from "three";
import { GLTFLoader } from "three/addons/loaders/GLTFLoader.js";

/** Copies only the nodes, which come parents first, so that three.js spends nothing on meshes. */
function copyNodes(originals) {
  const root = new Object3D();
  const nodes = originals.map((original) => new Object3D().copy(original, false));
  for (const [index, original] of originals.entries()) {
    (nodes[originals.indexOf(original.parent)] ?? root).add(nodes[index]);
  }
  return { root, nodes };
}

async function makeActors(work) {
  const gltf = await new GLTFLoader().parseAsync(new Uint8Array(readFileSync(work.path)).buffer, "");
  const originals = await Promise.all(work.nodes.map((node) => gltf.parser.getDependency("node", node)));
  const weights = [1 - work.weight, work.weight];
  return work.phases.map((phases) => {
    const { root, nodes } = copyNodes(originals);
    const mixer = new AnimationMixer(root);
    for (const [layer, clip] of work.clips.entries()) {
      const action = mixer.clipAction(gltf.animations[clip]).setEffectiveWeight(weights[layer]).play();
      action.time = phases[layer];
    }
    return { root, nodes, mixer };
  });
}

function run(work, actors, ticks) {
  const answer = new Float64Array(1 + work.nodes.length);
  const totals = answer.subarray(1);
  const start = process.cpuUsage();
  for (let tick = 0; tick < ticks; tick++) {
    for (const { root, mixer } of actors) {
      mixer.update(1 / work.rate);
      root.updateMatrixWorld();
    }
    for (const { nodes } of actors) {
      for (let bone = 0; bone < nodes.length; bone++) totals[bone] += nodes[bone].matrixWorld.elements[13];
    }
  }
  const { user, system } = process.cpuUsage(start);
  answer[0] = (user + system) / 1e6;
  return answer;
}

function matrices(actors) {
  const nodes = actors.flatMap((actor) => actor.nodes);
  const rows = new Float32Array(12 * nodes.length);
  for (const [index, node] of nodes.entries()) {
    rows.set(node.matrixWorld.clone().transpose().elements.slice(0, 12), 12 * index);
  }
  return rows;
}

let work;
let actors;
for await (const line of createInterface({ input: process.stdin })) {
  if (work) {
    const answer = line === "matrices" ? matrices(actors) : run(work, actors, Number(line));
    process.stdout.write(new Uint8Array(answer.buffer));
  } else {
    work = JSON.parse(line);
    actors = await makeActors(work);
    process.stdout.write("\n");
  }
}
