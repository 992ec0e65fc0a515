// What is drawn of a URDF: primitives, each format of mesh, and capsules for what is missing.
import assert from "node:assert/strict";
import { test } from "node:test";
import { setUp } from "./support/browser.js";
import { BINARY_STL, dae, glb, obj, PNG, TEXT_STL, writeRobot } from "./support/robot-files.js";
import { assertWithin, eventually, isStage } from "./support/viewer-page.js";

const RED = '<material name="red"><color rgba="1 0 0 1"/></material>';
const mesh = (name, more = "") => `<mesh filename="package://rig/${name}" ${more}/>`;
const visual = (geometry, origin = "") => `<visual>${origin}<geometry>${geometry}</geometry>${RED}</visual>`;

/** Each part's box in the axes of the link "base", its colour, and its texture's width. */
function drawnParts() {
  const figure = viewer.visit.cast.figures.get("rig");
  const toLink = figure.bone("base").matrixWorld.clone().invert();
  return figure.parts.map(({ object: { geometry, material, matrixWorld } }) => {
    const { min, max } = geometry.boundingBox.clone().applyMatrix4(toLink.clone().multiply(matrixWorld));
    return { box: [...min, ...max], color: material.color.getHexString(), texture: material.map?.image?.width };
  });
}

test("primitives and meshes of each format have their size, axes and colour", async (t) => {
  const triangle = [0, 0, 0, 1, 0, 2];
  const cases = [
    [visual('<box size="1 2 3"/>', '<origin xyz="1 0 0"/>'), [0.5, -1, -1.5, 1.5, 1, 1.5], "ff0000"],
    [visual('<cylinder radius="0.5" length="2"/>'), [-0.5, -0.5, -1, 0.5, 0.5, 1], "ff0000"],
    [visual('<capsule radius="0.5" length="2"/>'), [-0.5, -0.5, -1.5, 0.5, 0.5, 1.5], "ff0000"],
    [visual('<sphere radius="0.5"/>'), [-0.5, -0.5, -0.5, 0.5, 0.5, 0.5], "ff0000"],
    [visual(mesh("text.stl")), triangle, "ff0000"],
    [visual(mesh("binary.STL", 'scale="-2 1 0.5"')), [-2, 0, 0, 0, 0, 1], "ff0000"],
    [visual(mesh("text.stl"), `<origin rpy="0 0 ${Math.PI / 2}"/>`), [0, 0, 0, 0, 1, 2], "ff0000"],
    [visual(mesh("z.dae")), triangle, "0000ff"],
    [visual(mesh("y.dae")), triangle, "0000ff"],
    [visual(mesh("plain.obj")), triangle, "ff0000"],
    [visual(mesh("painted.obj")), triangle, "00ffff", 1],
    [visual(mesh("moved.glb")), [1, 0, 0, 2, 0, 2], "ffff00"],
    [visual(mesh("stl.obj")), triangle, "ff0000"],
    [visual(mesh("dae")), triangle, "0000ff"],
    [visual(mesh("utf16.obj")), triangle, "ff00ff", 1],
    [visual(mesh("textured.dae")), triangle, "ffffff", 1],
  ];
  const path = writeRobot(t, `<link name="base">${cases.map(([xml]) => xml).join("")}</link>`, {
    "text.stl": TEXT_STL,
    "binary.STL": BINARY_STL,
    "z.dae": dae("Z_UP"),
    "y.dae": dae("Y_UP"),
    "plain.obj": obj(),
    "painted.obj": obj("paint.mtl"),
    "paint.mtl": "newmtl paint\nKd 0 1 1\nmap_Kd paint.png\n",
    "paint.png": PNG,
    "moved.glb": glb(),
    "stl.obj": BINARY_STL,
    dae: dae("Z_UP"),
    "utf16.obj": Buffer.from(`\ufeffmtllib other.mtl\n${obj("other.mtl second #2.mtl")}`, "utf16le"),
    "other.mtl": "newmtl other\nKd 0 0 0\n",
    "second #2.mtl": "newmtl paint\nKd 1 0 1\nmap_Kd a & b #1.png\n",
    "textured.dae": dae("Z_UP", "a &amp; b #1.png"),
    "a & b #1.png": PNG,
  });
  const { open } = await setUp(t, [path]);
  const viewer = await (await open()).showing("rig");
  const parts = await viewer.page.evaluate(drawnParts);
  assert.equal(parts.length, cases.length);
  for (const [index, [xml, box, color, texture]] of cases.entries()) {
    assertWithin(1e-4, parts[index].box, box, xml);
    assert.deepEqual([parts[index].color, parts[index].texture], [color, texture], xml);
  }
});

test("links whose meshes are missing or unreadable are capsules, which cannot be pulled", async (t) => {
  const joint = (parent, child) => `<joint name="${child}" type="continuous">
    <parent link="${parent}"/><child link="${child}"/><origin xyz="0 0 0.5"/><axis xyz="0 1 0"/></joint>`;
  const links = `<link name="base">${visual(mesh("gone.stl"))}</link><link name="upper">${visual(mesh("bad.glb"))}</link>
    <link name="hand">${visual('<sphere radius="0.02"/>')}</link>`;
  const path = writeRobot(t, links + joint("base", "upper") + joint("upper", "hand"), { "bad.glb": "not a model" });
  const { client, open } = await setUp(t, [path]);
  const room = "bare";
  await client.call("room.create", { room });
  await client.call("actor.add", { room, actor: "rig", rig: "rig" });
  const viewer = await open(`?room=${room}`);
  await viewer.says("bad.glb");
  await viewer.showing("rig");
  const middles = [await viewer.pixelOf([0, 0.25, 0]), await viewer.pixelOf([0, 0.75, 0])];
  await eventually(async () => assert.deepEqual((await viewer.colors(...middles)).map(isStage), [false, false]));

  const camera = await viewer.camera();
  const [x, y] = await viewer.pixelOfBone("rig", "hand");
  await viewer.drag([x, y], [x + 40, y]);
  assert.notDeepEqual(await viewer.camera(), camera);
  assert.deepEqual(await client.call("target.list", { room }), { targets: [] });
  assert.ok(await viewer.page.locator("#timeline .slider").isVisible(), "a robot with no arm can seek");
});
