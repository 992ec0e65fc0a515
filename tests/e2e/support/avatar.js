// Small VRM files, as glTF JSON: an avatar with a little of everything, in 1.0 or 0.x, and an animation for it.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { scratchFolder } from "./folder.js";
import { turn } from "./maths.js";
import { openRoom } from "./room.js";
import { Accessors } from "./tube.js";

const limbs = (side, x) => [
  [`${side}Eye`, "head", [0.03 * x, 0.06, 0.08]],
  [`${side}UpperArm`, "spine", [0.2 * x, 0.3, 0]],
  [`${side}LowerArm`, `${side}UpperArm`, [0.25 * x, 0, 0]],
  [`${side}Hand`, `${side}LowerArm`, [0.25 * x, 0, 0]],
  [`${side}UpperLeg`, "hips", [0.1 * x, -0.05, 0]],
  [`${side}LowerLeg`, `${side}UpperLeg`, [0, -0.45, 0]],
  [`${side}Foot`, `${side}LowerLeg`, [0, -0.42, 0]],
];

/** Each is a name, a parent and an offset, for a body that faces +Z. These are named as their roles are. */
const BODY = [
  ["hips", null, [0, 1, 0]],
  ["spine", "hips", [0, 0.1, 0]],
  ["head", "spine", [0, 0.4, 0]],
  ...limbs("left", 1),
  ...limbs("right", -1),
];
const OTHERS = [
  ["thumb1", "leftHand", [0.02, 0, 0.03]],
  ["thumb2", "thumb1", [0.02, 0, 0.02]],
  ["thumb3", "thumb2", [0.02, 0, 0.01]],
  ["braid1", "head", [0, 0, -0.15]],
  ["braid2", "braid1", [0, -0.15, 0]],
  ["braid3", "braid2", [0, -0.15, 0]],
  ["bell", "hips", [0, 0, 0.15]],
  ["clapper", "bell", [0, -0.1, 0]],
  ["copy", "spine", [0, 0.2, 0.1]],
  ["cuff", "leftLowerArm", [0.1, 0, 0]],
  ["sleeve", "spine", [0.2, 0.35, 0]],
  ["face", "head", [0, 0, 0]],
];

/** The index of a node of these files. */
export const node = (name) => [...BODY, ...OTHERS].findIndex(([own]) => own === name);

function skeleton(bones, way = 1) {
  const nodes = bones.map(([name, , [x, y, z]]) => {
    const children = bones.filter(([, parent]) => parent === name).map(([child]) => node(child));
    return { name, translation: [way * x, y, way * z], ...(children.length > 0 && { children }) };
  });
  return { asset: { version: "2.0" }, scenes: [{ nodes: [0] }], nodes };
}

function withData(file, { list, bytes }) {
  const uri = `data:application/octet-stream;base64,${bytes.toString("base64")}`;
  const byteLength = bytes.length;
  return { ...file, accessors: list, bufferViews: [{ buffer: 0, byteLength }], buffers: [{ uri, byteLength }] };
}

/** The face is a card with the morph targets smile, blink, open, left and up. */
function withFace(file) {
  const data = new Accessors();
  const POSITION = data.add("VEC3", [-0.3, -0.2, 0, 0.3, -0.2, 0, 0.3, 0.4, 0, -0.3, 0.4, 0]);
  const NORMAL = data.add("VEC3", [0, 0, 1, 0, 0, 1, 0, 0, 1, 0, 0, 1]);
  const TEXCOORD_0 = data.add("VEC2", [0, 1, 1, 1, 1, 0, 0, 0]);
  const target = { POSITION: data.add("VEC3", [0, 0, 0, 0, 0, 0, 0, 0.01, 0, 0, 0.01, 0]) };
  const indices = data.add("SCALAR", [0, 1, 2, 0, 2, 3], Uint16Array);
  const targetNames = ["smile", "blink", "open", "left", "up"];
  const targets = targetNames.map(() => target);
  const primitives = [{ attributes: { POSITION, NORMAL, TEXCOORD_0 }, indices, material: 0, targets }];
  file.nodes[node("face")].mesh = 0;
  const materials = [{ name: "skin", doubleSided: true, extensions: { KHR_materials_unlit: {} } }];
  return withData({ ...file, materials, meshes: [{ primitives, extras: { targetNames } }] }, data);
}

const roles = () => Object.fromEntries(BODY.map(([name]) => [name, { node: node(name) }]));
const binds = (index, weight = 1) => ({ morphTargetBinds: [{ node: node("face"), index, weight }] });
const range = (inputMaxValue, outputScale) => ({ inputMaxValue, outputScale });
const joints = (names, settings) => names.map((name) => ({ node: node(name), ...settings }));

export function constrain(file, name, constraint) {
  file.nodes[node(name)].extensions = { VRMC_node_constraint: { specVersion: "1.0", constraint } };
}

/** VRM 1.0, with eyes that are bones. */
export function avatar() {
  const file = withFace(skeleton([...BODY, ...OTHERS]));
  constrain(file, "copy", { rotation: { source: node("cuff") } });
  constrain(file, "cuff", { roll: { source: node("leftHand"), rollAxis: "X", weight: 0.5 } });
  constrain(file, "sleeve", { aim: { source: node("leftLowerArm"), aimAxis: "PositiveX" } });
  const preset = {
    happy: { ...binds(0, 0.8), overrideBlink: "blend", overrideMouth: "blend" },
    angry: { isBinary: true, overrideMouth: "block", overrideLookAt: "block" },
    blink: { ...binds(1), isBinary: true },
    aa: binds(2),
  };
  const VRMC_vrm = {
    specVersion: "1.0",
    humanoid: { humanBones: roles() },
    expressions: { preset, custom: { smirk: binds(0, 0.25) } },
    lookAt: {
      type: "bone",
      offsetFromHeadBone: [0, 0.06, 0],
      rangeMapHorizontalInner: range(90, 10),
      rangeMapHorizontalOuter: range(90, 20),
      rangeMapVerticalDown: range(30, 8),
      rangeMapVerticalUp: range(90, 12),
    },
  };
  const VRMC_springBone = {
    specVersion: "1.0",
    colliders: [{ node: node("spine"), shape: { capsule: { tail: [0, 0.3, 0], radius: 0.1 } } }],
    colliderGroups: [{ colliders: [0] }],
    springs: [
      {
        name: "braid",
        joints: joints(["braid1", "braid2", "braid3"], { stiffness: 0.5, gravityPower: 0.1, hitRadius: 0.02 }),
        colliderGroups: [0],
      },
      { name: "bell", joints: joints(["bell", "clapper"]), center: node("hips") },
    ],
  };
  const extensions = { VRMC_vrm, VRMC_springBone };
  return { ...file, extensions, extensionsUsed: ["KHR_materials_unlit", ...Object.keys(extensions)] };
}

/** The same body as VRM 0.x, so facing -Z, with eyes that are expressions. */
export function oldAvatar() {
  const thumbs = ["Proximal", "Intermediate", "Distal"].map((part, i) => [`leftThumb${part}`, node(`thumb${i + 1}`)]);
  const bones = [...BODY.map(([name]) => [name, node(name)]), ...thumbs, ["jaw", -1]];
  const group = (name, presetName, index, weight = 100) => ({ name, presetName, binds: [{ mesh: 0, index, weight }] });
  const VRM = {
    specVersion: "0.0",
    humanoid: { humanBones: bones.map(([bone, index]) => ({ bone, node: index })) },
    firstPerson: { lookAtTypeName: "BlendShape", firstPersonBoneOffset: { x: 0, y: 0.06, z: 0 } },
    blendShapeMaster: {
      blendShapeGroups: [
        group("Joy", "joy", 0, 80),
        group("A", "a", 2),
        group("Left", "lookleft", 3),
        group("Up", "lookup", 4),
        group("Smirk", "unknown", 0, 25),
      ],
    },
    secondaryAnimation: { boneGroups: [{ bones: [node("braid1")], center: -1, stiffiness: 0.5, dragForce: 0.5 }] },
  };
  const file = withFace(skeleton([...BODY, ...OTHERS], -1));
  return { ...file, extensions: { VRM }, extensionsUsed: ["KHR_materials_unlit", "VRM"] };
}

/** A .vrma of one second. It raises the left arm, gets happy, says "aa" half way, and looks 45° left and 15° down. */
export function animation() {
  const file = skeleton(BODY);
  const [happy, aa, look] = ["happy", "aa", "look"].map((name) => file.nodes.push({ name }) - 1);
  const data = new Accessors();
  const [sinYaw, cosYaw] = [turn([0, 1, 0], 45)[1], turn([0, 1, 0], 45)[3]];
  const [sinDown, cosDown] = [turn([1, 0, 0], 15)[0], turn([1, 0, 0], 15)[3]];
  const glance = [cosYaw * sinDown, sinYaw * cosDown, -sinYaw * sinDown, cosYaw * cosDown];
  const tracks = [
    [node("leftUpperArm"), "rotation", [0, 1], [0, 0, 0, 1, ...turn([0, 0, 1], 60)]],
    [happy, "translation", [0, 1], [0, 0, 0, 1, 0, 0]],
    [aa, "translation", [0, 0.5, 1], [0, 0, 0, 1, 0, 0, 0, 0, 0]],
    [look, "rotation", [0, 1], [0, 0, 0, 1, ...glance]],
  ];
  const samplers = tracks.map(([, path, times, values]) => ({
    input: data.add("SCALAR", times),
    output: data.add(path === "rotation" ? "VEC4" : "VEC3", values),
  }));
  const channels = tracks.map(([target, path], sampler) => ({ sampler, target: { node: target, path } }));
  const VRMC_vrm_animation = {
    specVersion: "1.0",
    humanoid: { humanBones: roles() },
    expressions: { preset: { happy: { node: happy }, aa: { node: aa } } },
    lookAt: { node: look },
  };
  const animations = [{ name: "greet", samplers, channels }];
  return withData({ ...file, animations, extensions: { VRMC_vrm_animation } }, data);
}

/** Writes files, given by name, and gives their folder. */
export function writeFiles(t, files) {
  const folder = scratchFolder(t);
  for (const [name, json] of Object.entries(files)) writeFileSync(join(folder, name), JSON.stringify(json));
  return folder;
}

/** A manual room with `file` as the rig "avatar" and the actor "a". */
export async function openAvatar(t, file = avatar(), others = {}) {
  const room = await openRoom(t, { args: ["--assets", writeFiles(t, { "avatar.vrm": file, ...others })] });
  await room.client.call("rig.load", { rig: "avatar", path: "avatar.vrm" });
  await room.call("actor.add", { actor: "a", rig: "avatar" });
  return room;
}
