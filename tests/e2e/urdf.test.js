// Robots from the command line and over the wire: exact poses, one-shot IK, and meshes.
import assert from "node:assert/strict";
import { mkdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { test } from "node:test";
import { Matrix4, Quaternion, Vector3 } from "three";
import { scratchFolder } from "./support/folder.js";
import { assertNear } from "./support/maths.js";
import { CORPUS, needsCorpus, runSinew, serve } from "./support/server.js";

const ROBOTS = ["ur5", "panda", "iiwa14", "jaco2", "so101", "pr2", "g1", "go2"];
const fileOf = (robot) => join(CORPUS, "robots", `${robot}.urdf`);
const casesOf = (robot) => JSON.parse(readFileSync(join(CORPUS, "robots", `${robot}.fk.json`), "utf8"));

async function outputOf(args, options) {
  const { status, stdout, stderr } = await runSinew(args, options);
  assert.equal(status, 0, stderr);
  return stdout
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));
}

/** The tip's matrix in the base's frame, by `sinew pose`. `joints` is a list of names and values. */
async function tipOf(file, base, tip, joints) {
  const [{ bones }] = await outputOf(["pose", file, "--joints", joints.map((pair) => pair.join("=")).join(",")]);
  const matrixOf = (name) => new Matrix4().fromArray(bones.find((bone) => bone.name === name).matrix);
  return matrixOf(base).invert().multiply(matrixOf(tip)).elements;
}

const matrixOf = ({ position, rotation }) =>
  new Matrix4().compose(new Vector3(...position), new Quaternion(...rotation), new Vector3(1, 1, 1)).elements;

async function rpc(server, method, params) {
  const body = JSON.stringify({ jsonrpc: "2.0", id: 1, method, params });
  const headers = { "Content-Type": "application/json" };
  return (await fetch(`${server.url}/rpc`, { method: "POST", headers, body })).json();
}

test("sinew pose matches all 160 cases of the corpus within 1e-9", needsCorpus, async () => {
  let count = 0;
  for (const robot of ROBOTS) {
    const { base, tip, joints, cases } = casesOf(robot);
    for (const expected of cases) {
      const named = joints.map((name, i) => [name, expected.q[i]]);
      assertNear(await tipOf(fileOf(robot), base, tip, named), matrixOf(expected), 1e-9, `${robot}, case ${count++}`);
    }
  }
  assert.equal(count, 160);
});

test("sinew pose moves mimics, stands a robot upright, and refuses bad joints", async () => {
  const args = ["pose", "builtin:arm", "--joints"];
  const [{ joints, bones }] = await outputOf([...args, "gripper=0.5", "--space", "world"]);
  assert.equal(joints.gripper_mimic, 0.5);
  assertNear(bones.at(-1).matrix.slice(12, 15), [0.36, 0.395, 0], 1e-12, "the tool");
  await outputOf([...args, "gripper=0.5,gripper_mimic=0.5"]);
  for (const [text, expected, cause] of [
    ["elbow", 2, /NAME=VALUE/],
    ["elbow=nan", 2, /NAME=VALUE/],
    ["lift=1", 1, /did you mean "shoulder_lift"/],
    ["gripper_mimic=1", 1, /mimics "gripper"/],
  ]) {
    const { status, stdout, stderr } = await runSinew([...args, text]);
    assert.deepEqual([status, stdout], [expected, ""]);
    assert.match(stderr, cause);
  }
});

test("sinew solve finds the poses of the corpus that are within the limits", needsCorpus, async () => {
  for (const robot of ROBOTS) {
    const { base, tip, joints, cases } = casesOf(robot);
    const goals = cases.slice(1).map(({ position, rotation }) => ({ position, rotation }));
    const input = goals.map((goal) => JSON.stringify(goal)).join("\n");
    const answers = await outputOf(["solve", fileOf(robot), "--base", base, "--tip", tip], { input });
    assert.deepEqual(
      answers.map(({ solved }) => solved),
      goals.map(() => true),
      robot,
    );
    assert.deepEqual(Object.keys(answers[9].joints), joints);
    const reached = await tipOf(fileOf(robot), base, tip, Object.entries(answers[9].joints));
    assertNear(reached, matrixOf(goals[9]), 1e-5, robot);
  }
});

test("sinew solve answers each line until a bad one, and rig.solve answers the same", async (t) => {
  const questions = [
    { position: [0.4, 0.1, 0.3], seed: { tool_roll: 5, gripper: 0.01 } },
    { position: [3, 0, 0.2], rotation: [0, 1, 0, 1] },
  ];
  const input = `\ufeff${questions.map((line) => `${JSON.stringify(line)}\r\n`).join("\r\n")}{"position": [1]}\n`;
  const { status, stdout, stderr } = await runSinew(["solve", "builtin:arm", "--tip", "tool"], { input });
  assert.equal(status, 1);
  assert.match(stderr, /input line 4: .*"position"/);
  const answers = stdout
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));
  assert.deepEqual(
    answers.map(({ solved }) => solved),
    [true, false],
  );
  assertNear([answers[0].joints.tool_roll, answers[1].position_error], [5, 3 - 0.925], 1e-4, "the seed and the miss");

  const server = await serve(t);
  await rpc(server, "rig.load", { rig: "own", path: "builtin:arm" });
  const solve = (question) => rpc(server, "rig.solve", { rig: "own", tip: "tool", ...question });
  for (const [i, question] of questions.entries()) assert.deepEqual((await solve(question)).result, answers[i]);
  assert.match((await solve({ position: [0, 0, 0], seed: { knee: 1 } })).error.message, /"seed".*"knee"/);
  assert.match((await solve({ position: [0, 0, 0], tip: "base" })).error.message, /no joint moves/);
});

/** A package in an asset folder, with a robot that names `filenames`. */
function writePackage(t, filenames) {
  const top = scratchFolder(t);
  const visuals = filenames(top).map((name) => `<visual><geometry><mesh filename="${name}"/></geometry></visual>`);
  for (const [path, text] of Object.entries({
    "assets/src/kit/urdf/robot.urdf": `<robot><link name="a">${visuals.join("")}</link></robot>`,
    "assets/src/kit/urdf/near.glb": "near",
    "assets/src/kit/meshes/a b.STL": "solid",
    "assets/src/kit/meshes/c.obj": "# c\r\nmtllib c.mtl\r\n",
    "assets/src/kit/meshes/c.mtl": "map_Kd -s 1 1 1 ../skins/red paint.png\nmap_Ks ../../../../outside.png\n",
    "assets/src/kit/meshes/d.dae": "<init_from>../skins/red%20paint.png</init_from><init_from>notes.txt</init_from>",
    "assets/src/kit/meshes/notes.txt": "notes",
    "assets/src/kit/skins/red paint.png": "red",
    "assets/other/e.stl": "other",
    "outside.stl": "outside",
    "outside.png": "outside",
  })) {
    mkdirSync(dirname(join(top, path)), { recursive: true });
    writeFileSync(join(top, path), text);
  }
  symlinkSync(join(top, "outside.stl"), join(top, "assets/src/kit/meshes/out.stl"));
  symlinkSync("notes.txt", join(top, "assets/src/kit/meshes/notes.stl"));
  return join(top, "assets");
}

async function loadPackage(t, filenames) {
  const assets = writePackage(t, filenames);
  const server = await serve(t, ["--assets", assets]);
  const load = async (rig) => (await rpc(server, "rig.load", { rig, path: "src/kit/urdf/robot.urdf" })).result;
  async function get(url, beside = "") {
    const response = await fetch(new URL(beside, server.url + url));
    const text = await response.text();
    return response.ok ? text : response.status;
  }
  return { assets, load, get, rig: await load("robot") };
}

test("meshes are found by package, URI and path, and served with the files that they name", async (t) => {
  const { assets, load, get, rig } = await loadPackage(t, (top) => [
    "package://kit/meshes/c.obj",
    "package://renamed/meshes/d.dae",
    "package://kit/meshes/a%20b.STL",
    "..\\meshes\\a b.STL",
    "package://other/e.stl",
    `file://${top}/assets/other/e.stl`,
    "near.glb",
  ]);
  const [obj, dae, ...others] = rig.visuals.map(({ url }) => url);
  assert.deepEqual(
    rig.visuals.map(({ format }) => format),
    ["obj", "dae", "stl", "stl", "stl", "stl", "glb"],
  );
  assert.deepEqual(await Promise.all(others.map((url) => get(url))), ["solid", "solid", "other", "other", "near"]);
  assert.match(await get(obj, "c.mtl"), /^map_Kd/);
  assert.equal(await get(obj, "../skins/red paint.png"), "red");
  assert.equal(await get(dae, "../skins/red%20paint.png"), "red");
  assert.equal(await get(dae, "notes.txt"), 404);
  assert.equal(await get(obj, "../../../../outside.png"), 404);

  writeFileSync(join(assets, "src/kit/skins/red paint.png"), "redder");
  assert.notEqual((await load("again")).hash, rig.hash);
});

test("meshes that are missing or out of bounds make one warning, and have no url", async (t) => {
  const { rig } = await loadPackage(t, (top) => [
    "package://kit/meshes/gone.stl",
    "../../../../outside.stl",
    "package://kit/../../outside.stl",
    `file://${top}/outside.stl`,
    "package://kit/meshes/out.stl",
    "package://kit/meshes/notes.stl",
    "package://kit/meshes/notes.txt",
  ]);
  assert.deepEqual(
    rig.visuals.map(({ url }) => url),
    Array(7).fill(null),
  );
  assert.equal(rig.warnings.length, 1);
  assert.match(rig.warnings[0], /^7 mesh files are missing, such as "package:\/\/kit\/meshes\/gone.stl"/);
});
