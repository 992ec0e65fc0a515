// Which chain the viewer chooses for a bone. This needs no browser: the two modules are bundled and run here.

import assert from "node:assert/strict";
import { test } from "node:test";
import { Vector3 } from "three";
import { needsCorpus, runSinew } from "../e2e/support/server.js";
import { character } from "./support/browser.js";
import { importViewer } from "./support/modules.js";

const { chooseChain, linkJoints } = await importViewer("posing/anatomy.ts", "cast/joints.ts");

/** Gives a function from a bone's name to its chain in words. */
function chooser(bones, positions, isJoint = () => true, roles = {}) {
  const { joints } = linkJoints(bones, positions, isJoint);
  for (const joint of joints) joint.role = roles[joint.name] ?? null;
  return (name, wholeHand = true) => {
    const chain = chooseChain(
      joints.find((joint) => joint.name === name),
      joints,
      wholeHand,
    );
    return chain && `${chain.type}: ${chain.joints.map((joint) => joint.name).join(" ")}`;
  };
}

async function chooserForFile(file) {
  const json = async (...args) => JSON.parse((await runSinew(args)).stdout);
  const [{ bones }, { skins }] = [
    await json("pose", character(file)),
    await json("inspect", character(file), "--json"),
  ];
  const positions = bones.map(({ matrix }) => new Vector3().fromArray(matrix, 12));
  return chooser(bones, positions, (bone) => skins.some((skin) => skin.bones.includes(bone)));
}

function chooserForLine(...names) {
  const bones = names.map((name, index) => ({ name, parent: index === 0 ? null : index - 1 }));
  return chooser(
    bones,
    names.map((_, index) => new Vector3(index, 0, 0)),
  );
}

test("a limb passes over twist bones, however they are named", () => {
  assert.equal(
    chooserForLine("arm", "armTwist", "forearm", "ForeArmRoll", "LHand")("LHand"),
    "two_bone: arm forearm LHand",
  );
  assert.equal(chooserForLine("a.L", "a.L.001", "b.L", "b.L.001", "hand.L")("hand.L"), "two_bone: a.L b.L hand.L");
});

test("roles name a limb whatever its bones are called", () => {
  const roles = { a: "leftShoulder", b: "leftUpperArm", d: "leftLowerArm", roll: "leftHand", f: "leftThumbProximal" };
  const names = ["a", "b", "wrist", "d", "roll", "f"];
  const bones = names.map((name, index) => ({ name, parent: index === 0 ? null : index - 1 }));
  const positions = names.map((_, index) => new Vector3(index, 0, 0));
  const choose = chooser(bones, positions, undefined, roles);
  assert.equal(choose("roll"), "two_bone: b d roll");
  assert.equal(choose("f"), "two_bone: b d roll");
  assert.equal(choose("d"), "ccd: a b wrist d");
});

test("a plain chain bends three links at most, and a handle is no hand", () => {
  const choose = chooserForLine("a", "b", "c", "d", "handle");
  assert.equal(choose("handle"), "ccd: b c d handle");
  assert.equal(choose("b"), "ccd: a b");
  assert.equal(choose("a"), null);
});

test("a humanoid's chains stay within a limb, a finger or the spine", needsCorpus, async () => {
  const choose = await chooserForFile("Mannequin-cm.glb");
  const short = (name, wholeHand) => choose(`mixamorig:${name}`, wholeHand)?.replaceAll("mixamorig:", "") ?? null;
  assert.equal(short("LeftHandIndex3"), "two_bone: LeftArm LeftForeArm LeftHand");
  assert.equal(short("LeftHandIndex3", false), "ccd: LeftHandIndex1 LeftHandIndex2 LeftHandIndex3");
  assert.equal(short("RightToeBase"), "two_bone: RightUpLeg RightLeg RightFoot");
  assert.equal(short("LeftForeArm"), "ccd: LeftShoulder LeftArm LeftForeArm");
  assert.equal(short("Head"), "ccd: Spine1 Spine2 Neck Head");
  for (const fixed of ["Hips", "Spine", "LeftUpLeg", "LeftShoulder"]) assert.equal(short(fixed), null);
});

test("a fox has four limbs and a tail", needsCorpus, async () => {
  const choose = await chooserForFile("Fox.glb");
  assert.equal(choose("b_LeftHand_011"), "two_bone: b_LeftUpperArm_09 b_LeftForeArm_010 b_LeftHand_011");
  assert.equal(choose("b_LeftFoot02_018"), "two_bone: b_LeftLeg01_015 b_LeftLeg02_016 b_LeftFoot01_017");
  assert.equal(choose("b_Tail03_014"), "ccd: b_Tail01_012 b_Tail02_013 b_Tail03_014");
});

test("limbs with no names are found by their shape", needsCorpus, async () => {
  const choose = await chooserForFile("RiggedFigure.glb");
  assert.equal(choose("node_15"), "two_bone: node_13 node_14 node_15", "a hand");
  assert.equal(choose("node_6"), "two_bone: node_3 node_4 node_5", "a toe");
  assert.equal(choose("node_20"), "ccd: node_19 node_20", "the head");
});

test("a robot's fingers pull its arm, and its feet, which hang from no leg, get nothing", needsCorpus, async () => {
  const choose = await chooserForFile("RobotExpressive.glb");
  assert.equal(choose("Middle2L"), "two_bone: UpperArmL LowerArmL Palm2L");
  assert.equal(choose("FootL"), null);
});
