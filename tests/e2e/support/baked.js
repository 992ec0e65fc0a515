// Bakes, and reads the result as other programs do.
import assert from "node:assert/strict";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import validator from "gltf-validator";
import { AnimationMixer, LoopOnce, Vector3 } from "three";
import { GLTFLoader } from "three/addons/loaders/GLTFLoader.js";
import { scratchFolder } from "./folder.js";
import { Visitor } from "./room.js";
import { CORPUS, runSinew, serve } from "./server.js";
import { connectTcp } from "./tcp.js";

/** Runs `sinew bake`, which must succeed, and gives the output's path. */
export async function bake(t, args, name) {
  const output = join(scratchFolder(t), name);
  const { status, stdout, stderr } = await runSinew(["bake", ...args, "-o", output]);
  assert.equal(status, 0, stderr);
  assert.equal(stdout, "");
  return output;
}

export function writeScratch(t, name, content) {
  const path = join(scratchFolder(t), name);
  writeFileSync(path, typeof content === "string" ? content : JSON.stringify(content));
  return path;
}

/** A manual room at the start of the scene. */
export async function liveRoom(t, scene) {
  const folders = [dirname(scene), CORPUS].filter((folder) => existsSync(folder));
  const server = await serve(t, [scene, ...folders.flatMap((folder) => ["--assets", folder])]);
  const client = await connectTcp(server);
  const room = await new Visitor(server, client).create("copy");
  await room.call("room.load", { path: scene });
  return room;
}

export function glbJson(path) {
  const bytes = readFileSync(path);
  return JSON.parse(bytes.subarray(20, 20 + bytes.readUInt32LE(12)));
}

/** The codes of the validator's errors and warnings. */
export async function complaintsOf(path) {
  const { issues } = await validator.validateBytes(new Uint8Array(readFileSync(path)), { maxIssues: 0 });
  return [...new Set(issues.messages.filter(({ severity }) => severity <= 1).map(({ code }) => code))];
}

/** The last clip of a GLB in three.js. `pose(time)` poses `nodes`, which are by their index in the file. */
export async function playGlb(path) {
  const loader = new GLTFLoader().register(() => ({ name: "no images", loadTexture: () => Promise.resolve(null) }));
  const { scene, animations, parser } = await loader.parseAsync(new Uint8Array(readFileSync(path)).buffer, "");
  const nodes = await parser.getDependencies("node");
  const clip = animations.at(-1);
  const mixer = new AnimationMixer(scene);
  const action = mixer.clipAction(clip).setLoop(LoopOnce);
  action.clampWhenFinished = true;
  function pose(time) {
    action.reset().play();
    mixer.setTime(time);
    scene.updateMatrixWorld(true);
  }
  function positionsAt(time) {
    pose(time);
    return nodes.map((node) => new Vector3().setFromMatrixPosition(node.matrixWorld));
  }
  return { clip, nodes, pose, positionsAt };
}

/** The numbers of each line after the one that starts with `heading`. */
export function rowsOf(path, heading, separator) {
  const lines = readFileSync(path, "utf8").trimEnd().split("\n");
  const first = lines.findIndex((line) => line.startsWith(heading)) + 1;
  return lines.slice(first).map((line) => line.split(separator).map(Number));
}
