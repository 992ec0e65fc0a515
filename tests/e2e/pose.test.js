// `sinew pose` and `sinew inspect`: against the corpus's answers, and as a user meets them.
import assert from "node:assert/strict";
import { existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { test } from "node:test";
import { scratchFolder } from "./support/folder.js";
import { assertNear, column } from "./support/maths.js";
import { CORPUS, needsCorpus, runSinew } from "./support/server.js";

const CHARACTERS = join(CORPUS, "characters");
/** For each unit of a model's size. */
const POSITION_TOLERANCE = 2e-4;

async function json(args, options) {
  const { status, stdout, stderr } = await runSinew(args, options);
  assert.equal(status, 0, `sinew ${args.join(" ")}: ${stderr}`);
  return JSON.parse(stdout);
}

async function assertFails(args, options, wantedStatus, message) {
  const { status, stdout, stderr } = await runSinew(args, options);
  assert.equal(status, wantedStatus, `sinew ${args.join(" ")}: ${stderr}`);
  assert.equal(stdout, "");
  assert.match(stderr, message);
}

function corpusModels() {
  const folders = [CHARACTERS, join(CHARACTERS, "asset-generator")].filter((folder) => existsSync(folder));
  const files = folders.flatMap((folder) => readdirSync(folder).map((name) => join(folder, name)));
  return files.filter((file) => /\.(glb|gltf|vrm|bvh)$/.test(file));
}

function checkMeshes(pose, morphs, { vertices = [], weights = [] }, extent, when) {
  for (const { node, mesh, primitive, vertex, position } of vertices) {
    const part = pose.vertices.find((candidate) => candidate.node === node && candidate.primitive === primitive);
    assert.equal(part.mesh, mesh);
    assertNear(
      part.positions[vertex],
      position,
      POSITION_TOLERANCE * extent,
      `${when}, node ${node}, vertex ${vertex}`,
    );
  }
  for (const { node, values } of weights) {
    const found = morphs.filter((morph) => morph.node === node).map(({ name }) => pose.morphs[name]);
    assertNear(found, values, POSITION_TOLERANCE, `${when}, weights of node ${node}`);
  }
}

async function checkAnswers(model) {
  const { nodes, samples } = JSON.parse(readFileSync(model.replace(/\.\w+$/, ".pose.json"), "utf8"));
  const reach = Math.max(1, ...samples.flatMap(({ world }) => world.map((matrix) => Math.hypot(...column(matrix, 3)))));
  const answered = samples.flatMap(({ vertices = [] }) => vertices);
  const extent = Math.max(reach, ...answered.map(({ position }) => Math.hypot(...position)));
  // That answer comes from quaternions that were not normalised.
  const axisTolerance = model.includes("Animation_SamplerType_01") ? 1e-2 : 1e-3;
  assert.ok(nodes.length > 0 && samples.length > 0);

  const { morphs } = await json(["inspect", model, "--json"]);
  for (const { clip, time, world, ...meshes } of samples) {
    const playing = clip === null ? [] : ["--clip", `${clip}`, "--time", `${time}`];
    const { bones, ...pose } = await json(["pose", model, "--vertices", ...playing]);
    checkMeshes(pose, morphs, meshes, extent, `clip ${clip} at ${time} s`);
    for (const [index, node] of nodes.entries()) {
      const what = `clip ${clip} at ${time} s, node ${node.index} "${node.name}"`;
      const bone = bones.find((candidate) => candidate.node === node.index);
      assert.ok(bone, `${what} is no bone`);
      assertNear(column(bone.matrix, 3), column(world[index], 3), POSITION_TOLERANCE * reach, `${what}, position`);
      for (const axis of [0, 1, 2]) {
        const wanted = column(world[index], axis);
        assertNear(column(bone.matrix, axis), wanted, axisTolerance * Math.hypot(...wanted), `${what}, axis ${axis}`);
      }
    }
  }
}

test("poses match the corpus's answers", needsCorpus, async (t) => {
  const models = corpusModels();
  assert.ok(models.length > 0, `no models in ${CHARACTERS}`);
  for (const model of models) await t.test(basename(model), () => checkAnswers(model));
});

/**
 * A working folder with arm.gltf: a forearm 4 along X from its parent, which stands 1 up, turned 90° about Z and listed
 * first. The clip "slide" takes it to 8 along X in 2 s. `change` may edit the JSON.
 */
function armFolder(t, change = () => {}) {
  const cwd = scratchFolder(t);
  const inverseBind = [0, -1, 0, 0, 1, 0, 0, 0, 0, 0, 1, 0, -1, 4, 0, 1];
  const data = new Float32Array([0, 2, 4, 0, 0, 8, 0, 0, ...inverseBind]);
  const floats = (type, count, byteOffset) => ({ bufferView: 0, componentType: 5126, type, count, byteOffset });
  const gltf = {
    asset: { version: "2.0" },
    nodes: [
      { name: "forearm", translation: [4, 0, 0], rotation: [0, 0, Math.SQRT1_2, Math.SQRT1_2] },
      { name: "arm", translation: [0, 1, 0], children: [0] },
    ],
    skins: [{ joints: [0], inverseBindMatrices: 2 }],
    animations: [
      {
        name: "slide",
        samplers: [{ input: 0, output: 1 }],
        channels: [{ sampler: 0, target: { node: 0, path: "translation" } }],
      },
    ],
    accessors: [floats("SCALAR", 2, 0), floats("VEC3", 2, 8), floats("MAT4", 1, 32)],
    bufferViews: [{ buffer: 0, byteLength: data.byteLength }],
    buffers: [{ uri: "arm%20data.bin", byteLength: data.byteLength }],
  };
  change(gltf);
  writeFileSync(join(cwd, "arm.gltf"), JSON.stringify(gltf));
  writeFileSync(join(cwd, "arm data.bin"), data);
  return { cwd };
}

async function forearm(folder, ...args) {
  const { bones } = await json(["pose", "arm.gltf", ...args], folder);
  return bones.find((bone) => bone.name === "forearm").matrix;
}

test("pose lists bones parents first, in the space asked for", async (t) => {
  const folder = armFolder(t);
  const { bones } = await json(["pose", "arm.gltf"], folder);
  assert.deepEqual(
    bones.map(({ name, parent, node }) => [name, parent, node]),
    [
      ["arm", null, 1],
      ["forearm", 0, 0],
    ],
  );
  const spaces = {
    local: [0, 1, 0, 0, -1, 0, 0, 0, 0, 0, 1, 0, 4, 0, 0, 1],
    model: [0, 1, 0, 0, -1, 0, 0, 0, 0, 0, 1, 0, 4, 1, 0, 1],
    world: [0, 1, 0, 0, -1, 0, 0, 0, 0, 0, 1, 0, 4, 1, 0, 1],
    skin: [1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1],
  };
  assertNear(bones[1].matrix, spaces.model, 1e-5, "by default");
  for (const [space, wanted] of Object.entries(spaces)) {
    assertNear(await forearm(folder, "--space", space), wanted, 1e-5, space);
  }
});

test("pose plays a clip, by name or index, once and clamped", async (t) => {
  const folder = armFolder(t);
  for (const [clip, time, x] of [
    ["slide", "0.5", 5],
    ["0", "1.5", 7],
    ["slide", "2", 8],
    ["slide", "100.5", 8],
  ]) {
    const matrix = await forearm(folder, "--clip", clip, "--time", time);
    assertNear(column(matrix, 3), [x, 1, 0], 1e-5, `${clip} at ${time} s`);
  }
});

test("pose says when a channel of the clip is ignored", async (t) => {
  const folder = armFolder(t, (gltf) => {
    gltf.animations[0].channels[0].target.path = "Translation";
  });
  const { status, stdout, stderr } = await runSinew(["pose", "arm.gltf", "--clip", "slide", "--time", "1"], folder);
  assert.equal(status, 0);
  assertNear(column(JSON.parse(stdout).bones[1].matrix, 3), [4, 1, 0], 1e-5, "at rest");
  assert.match(stderr, /warning: .*channels\[0\] is ignored: its path is unknown/);
});

test("inspect shows bones, clips and warnings, as text and as JSON", async (t) => {
  const folder = armFolder(t, (gltf) => {
    gltf.nodes.push({ name: "arm" }, {});
    gltf.images = [{ uri: "skin.png" }];
  });
  const rig = await json(["inspect", "arm.gltf", "--json"], folder);
  const names = rig.bones.map((bone) => bone.name);
  assert.equal(new Set(names).size, 4);
  assert.ok(names.includes("node_3"));
  assert.deepEqual(rig.clips, [{ name: "slide", duration: 2 }]);
  assert.deepEqual(rig.warnings, ['images[0] is left out: "skin.png": no such file']);

  const { status, stdout } = await runSinew(["inspect", "arm.gltf"], folder);
  assert.equal(status, 0);
  for (const text of [...names, "slide", ...rig.warnings]) assert.ok(stdout.includes(text), `no ${text} in\n${stdout}`);
});

test("no control character from a file reaches the terminal", async (t) => {
  const folder = armFolder(t, (gltf) => {
    gltf.nodes[0].name = "fore\u001b[2Jarm";
    gltf.animations[0].name = "sli\u001b[2Jde";
    gltf.images = [{ uri: "\u001b[2J.png" }];
  });
  for (const [wanted, ...args] of [
    [0, "inspect", "arm.gltf"],
    [0, "pose", "arm.gltf"],
    [1, "pose", "arm.gltf", "--clip", "other"],
  ]) {
    const { status, stdout, stderr } = await runSinew(args, folder);
    assert.equal(status, wanted);
    assert.ok(!(stdout + stderr).includes("\u001b"), JSON.stringify(stdout + stderr));
  }
});

test("bad usage exits with 2 and says what is wrong", async (t) => {
  const folder = armFolder(t);
  for (const [message, ...args] of [
    [/FILE/, "pose"],
    [/FILE/, "inspect"],
    [/--colour/, "pose", "arm.gltf", "--colour"],
    [/--colour/, "inspect", "arm.gltf", "--colour"],
    [/--clip/, "pose", "arm.gltf", "--clip"],
    [/--time/, "pose", "arm.gltf", "--clip", "slide", "--time", "soon"],
    [/--time/, "pose", "arm.gltf", "--clip", "slide", "--time", "nan"],
    [/--time/, "pose", "arm.gltf", "--clip", "slide", "--time", "0,5"],
    [/space/, "pose", "arm.gltf", "--space", "outer"],
    [/linear, rigid or dual_quaternion/, "pose", "arm.gltf", "--vertices", "--skinning", "dq"],
    [/needs --vertices/, "pose", "arm.gltf", "--skinning", "rigid"],
    [/other\.gltf|one FILE/, "pose", "arm.gltf", "other.gltf"],
  ]) {
    await assertFails(args, folder, 2, message);
  }
});

test("bad input exits with 1 and names the file and the cause", async (t) => {
  const folder = armFolder(t);
  const text = readFileSync(join(folder.cwd, "arm.gltf"), "utf8");
  mkdirSync(join(folder.cwd, "inner"));
  const files = [
    ["empty.glb", "", /empty\.glb.*empty/],
    ["cut.gltf", text.slice(0, 100), /cut\.gltf.*line 1/],
    ["cycle.gltf", text.replace('"forearm"', '"forearm","children":[1]'), /cycle\.gltf.*form a cycle/],
    ["huge.gltf", text.replace("[4,0,0]", "[1e999,0,0]"), /huge\.gltf.*"forearm".*finite/],
    ["inner/alone.gltf", text, /alone\.gltf.*data\.bin.*no such file/],
    ["inner/up.gltf", text.replace("arm%20", "../arm%20"), /up\.gltf.*outside/],
  ];
  for (const [name, content] of files) writeFileSync(join(folder.cwd, name), content);
  for (const command of ["pose", "inspect"]) {
    for (const [name, , message] of files) await assertFails([command, name], folder, 1, message);
    await assertFails([command, "gone.glb"], folder, 1, /gone\.glb.*no such file/);
    await assertFails([command, "inner"], folder, 1, /inner.*folder/);
  }
  await assertFails(["pose", "arm.gltf", "--clip", "dance"], folder, 1, /dance/);
  await assertFails(["pose", "arm.gltf", "--clip", "1"], folder, 1, /clip/);
});
