// Each way in which a client or a model can name a file, tried on a file inside the asset folder and on its twin outside.
import assert from "node:assert/strict";
import { mkdirSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { scratchFolder } from "./support/folder.js";
import { http } from "./support/http.js";
import { serve } from "./support/server.js";
import { connectTcp } from "./support/tcp.js";

/** Every file has it, so that it shows wherever one was read. */
const MARK = "MARKMARKMARK";
const PNG = Buffer.concat([Buffer.from("\x89PNG\r\n\x1a\n", "latin1"), Buffer.from(MARK)]);
const gltf = (more) =>
  JSON.stringify({ asset: { version: "2.0" }, scenes: [{ nodes: [0] }], nodes: [{ name: "a" }], ...more });
const TRIANGLE = "v 0 0 0\nv 1 0 0\nv 0 0 1\nf 1 2 3\n";
const CORNERS = Buffer.from(new Float32Array([0, 0, 0, 0, 0, 1, 1, 0, 0]).buffer);

const FILES = {
  "data.bin": MARK,
  "image.png": PNG,
  "mesh.obj": `# ${MARK}\n${TRIANGLE}`,
  "library.mtl": `newmtl ${MARK}\n`,
  "link.xml": `<link name="${MARK}"/>`,
  "scene.json": JSON.stringify({ version: 1, description: MARK }),
  "motion.bvh":
    "HIERARCHY ROOT a { OFFSET 0 0 0 CHANNELS 1 Xrotation End Site { OFFSET 0 1 0 } }\nMOTION\nFrames: 2\nFrame Time: 1\n0\n9\n",
  "model.gltf": gltf({
    nodes: [{ name: MARK, mesh: 0 }],
    meshes: [{ primitives: [{ attributes: { POSITION: 0 } }] }],
    accessors: [{ bufferView: 0, componentType: 5126, count: 3, type: "VEC3", min: [0, 0, 0], max: [1, 0, 1] }],
    bufferViews: [{ buffer: 0, byteLength: 36 }],
    buffers: [{ byteLength: 36, uri: `data:;base64,${CORNERS.toString("base64")}` }],
  }),
};

const robot = (mesh) =>
  `<robot name="r"><link name="a"><visual><geometry><mesh filename="${mesh}"/></geometry></visual></link></robot>`;

const collada = (image) => `<COLLADA xmlns="http://www.collada.org/2005/11/COLLADASchema" version="1.4.1">
  <library_images><image id="i"><init_from>${image}</init_from></image></library_images></COLLADA>`;

const smd = (material) => `version 1\nnodes\n0 "a" -1\nend\nskeleton\ntime 0\n0 0 0 0 0 0 0\nend\ntriangles\n${material}
  0 0 0 0 0 0 1 0 0\n0 1 0 0 0 0 1 1 0\n0 0 1 0 0 0 1 0 1\nend\n`;

async function openFolders(t) {
  const top = scratchFolder(t);
  const assets = join(top, "assets");
  for (const folder of [join(assets, "inside"), join(top, "outside")]) {
    mkdirSync(folder, { recursive: true });
    for (const [name, content] of Object.entries(FILES)) writeFileSync(join(folder, name), content);
  }
  symlinkSync("../outside", join(assets, "door"));
  for (const name of Object.keys(FILES)) symlinkSync(join(top, "outside", name), join(assets, `to-${name}`));
  const server = await serve(t, ["--assets", assets], { cwd: top });
  const client = await connectTcp(server);
  const waysOut = (name) => [
    `../outside/${name}`,
    `inside/../../outside/${name}`,
    `..\\outside\\${name}`,
    `%2e%2e%2foutside/${name}`,
    join(top, "outside", name),
    `file://${join(top, "outside", name)}`,
    `package://inside/../../outside/${name}`,
    `door/${name}`,
    `to-${name}`,
  ];
  return { assets, server, client, waysOut };
}

test("no path that a client gives leads out", async (t) => {
  const { assets, client, waysOut } = await openFolders(t);
  writeFileSync(join(assets, "bare.gltf"), gltf());
  const scene = (more) => ({ scene: { version: 1, ...more } });
  const inFile = (more) => {
    writeFileSync(join(assets, "naming.json"), JSON.stringify({ version: 1, ...more }));
    return { path: "naming.json" };
  };
  const calls = [
    ["rig.load", "model.gltf", (path) => ({ rig: "a", path })],
    ["rig.load", "motion.bvh", (path) => ({ rig: "b", path: "bare.gltf", clips: [path] })],
    ["room.set", "model.gltf", (path) => ({ ground: { type: "mesh", path } })],
    ["room.load", "scene.json", (path) => ({ path })],
    ...[scene, inFile].flatMap((form) => [
      ["room.load", "model.gltf", (path) => form({ rigs: [{ rig: "c", path }] })],
      ["room.load", "motion.bvh", (path) => form({ rigs: [{ rig: "d", path: "bare.gltf", clips: [path] }] })],
      ["room.load", "model.gltf", (path) => form({ ground: { type: "mesh", path } })],
    ]),
  ];
  for (const [method, name, paramsFor] of calls) {
    await client.call(method, paramsFor(`inside/${name}`));
    for (const path of waysOut(name)) {
      const { message } = await client.refusal(method, paramsFor(path));
      assert.match(message, /outside the asset folders|no such file/, `${method} ${path}`);
    }
  }
});

test("no URI in a model leads out, and an upload reads no file at all", async (t) => {
  const { assets, server, client, waysOut } = await openFolders(t);
  const buffer = (uri) => ({
    buffers: [{ uri, byteLength: MARK.length }],
    bufferViews: [{ buffer: 0, byteLength: MARK.length }],
  });
  const avatar = { extensionsUsed: ["VRM"], extensions: { VRM: {} } };
  /** The file that is named, and the model that names it, with its other files. */
  const kinds = {
    "a buffer": ["data.bin", (uri) => [gltf(buffer(uri))]],
    "an image": ["image.png", (uri) => [gltf({ images: [{ uri }] })]],
    "an avatar's image": ["image.png", (uri) => [gltf({ ...avatar, images: [{ uri }] })]],
    "a converted model's texture": ["image.png", (uri) => [smd(uri)]],
    "a robot's mesh": ["mesh.obj", (uri) => [robot(uri)]],
    "its materials": ["library.mtl", (uri) => [robot("m.obj"), { "m.obj": `mtllib ${uri}\n${TRIANGLE}` }]],
    "their texture": [
      "image.png",
      (uri) => [robot("m.obj"), { "m.obj": `mtllib m.mtl\n${TRIANGLE}`, "m.mtl": `newmtl a\nmap_Kd ${uri}\n` }],
    ],
    "a COLLADA mesh's texture": ["image.png", (uri) => [robot("m.dae"), { "m.dae": collada(uri) }]],
  };
  async function showsMark(rig, uri) {
    if (!rig) return false;
    const mesh = rig.visuals?.[0]?.url;
    const urls = [
      rig.url,
      mesh,
      mesh && new URL(uri.replaceAll("\\", "/").replace(/^\w+:/, ""), `http://host${mesh}`).pathname,
    ];
    const bodies = await Promise.all(urls.filter(Boolean).map(async (url) => (await http(server, url)).text));
    return [JSON.stringify(rig), ...bodies].some((text) => text.includes(MARK));
  }
  async function load([model, others = {}]) {
    for (const [name, content] of Object.entries({ model, ...others })) writeFileSync(join(assets, name), content);
    await client.ask("rig.remove", { rig: "tried" });
    const { result, error } = await client.ask("rig.load", { rig: "tried", path: "model" });
    assert.ok(!error?.message.includes(MARK));
    return result;
  }
  for (const [kind, [name, make]] of Object.entries(kinds)) {
    for (const uri of waysOut(name)) assert.ok(!(await showsMark(await load(make(uri)), uri)), `${kind}: ${uri}`);
    const inside = `inside/${name}`;
    assert.ok(await showsMark(await load(make(inside)), inside), `${kind} inside the folder`);
    const { status, text } = await http(server, "/rigs/sent?show=false", { method: "PUT", body: make(inside)[0] });
    const sent = status === 200 && (await client.call("rig.describe", { rig: JSON.parse(text).hash }));
    assert.ok(!(await showsMark(sent, inside)), `${kind} in an upload`);
  }
  for (const uri of ["inside/link.xml", ...waysOut("link.xml")]) {
    const entity = `<!DOCTYPE robot [<!ENTITY e SYSTEM "${uri}">]><robot name="r"><link name="a"/>&e;</robot>`;
    assert.ok(!(await showsMark(await load([entity]), uri)), `an XML entity: ${uri}`);
  }
});
