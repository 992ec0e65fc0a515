// Models whose meshes or textures are compressed, as the page draws them.
import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { test } from "node:test";
import draco3d from "draco3d";
import { needsCorpus } from "../e2e/support/server.js";
import { character, setUp } from "./support/browser.js";
import { isRed, writeTriangle } from "./support/triangle.js";
import { eventually, isStage } from "./support/viewer-page.js";

const DRACO = "KHR_draco_mesh_compression";
const dataUri = (bytes) => `data:application/octet-stream;base64,${Buffer.from(bytes).toString("base64")}`;

function editTriangle(t, change) {
  const path = writeTriangle(t);
  const model = JSON.parse(readFileSync(path, "utf8"));
  change(model);
  writeFileSync(path, JSON.stringify(model));
  return path;
}

/** The triangle with all its weight on one joint, from Draco's own encoder. */
async function encodeTriangle() {
  const draco = await draco3d.createEncoderModule({});
  const [builder, mesh, out] = [new draco.MeshBuilder(), new draco.Mesh(), new draco.DracoInt8Array()];
  builder.AddFacesToMesh(mesh, 1, Uint32Array.of(0, 1, 2));
  const attributes = {
    POSITION: builder.AddFloatAttribute(mesh, draco.POSITION, 3, 3, Float32Array.of(0, 0, 0, 1, 0, 0, 0, 1, 0)),
    JOINTS_0: builder.AddUInt16Attribute(mesh, draco.GENERIC, 3, 4, new Uint16Array(12)),
    WEIGHTS_0: builder.AddFloatAttribute(
      mesh,
      draco.GENERIC,
      3,
      4,
      Float32Array.of(1, 0, 0, 0, 1, 0, 0, 0, 1, 0, 0, 0),
    ),
  };
  const size = new draco.Encoder().EncodeMeshToDracoBuffer(mesh, out);
  return { attributes, bytes: Uint8Array.from({ length: size }, (_, index) => out.GetValue(index)) };
}

/** Skinned to its carrier, which the clip takes 2 along X. */
function writeDracoTriangle(t, { attributes, bytes }) {
  return editTriangle(t, (model) => {
    const addView = (data) => {
      const buffer = model.buffers.push({ byteLength: data.byteLength, uri: dataUri(data) }) - 1;
      return model.bufferViews.push({ buffer, byteLength: data.byteLength }) - 1;
    };
    const addAccessor = (componentType) => model.accessors.push({ componentType, count: 3, type: "VEC4" }) - 1;
    model.extensionsUsed = model.extensionsRequired = [DRACO];
    model.accessors[0] = { ...model.accessors[0], bufferView: undefined, byteOffset: undefined };
    Object.assign(model.accessors[2], { bufferView: addView(Float32Array.of(0, 0, 0, 2, 0, 0).buffer), byteOffset: 0 });
    Object.assign(model.meshes[0].primitives[0], {
      attributes: { POSITION: 0, JOINTS_0: addAccessor(5123), WEIGHTS_0: addAccessor(5126) },
      extensions: { [DRACO]: { bufferView: addView(bytes), attributes } },
    });
    model.skins = [{ joints: [1] }];
    model.nodes[0].skin = 0;
  });
}

const isRedAt = async (viewer, point) => isRed((await viewer.colors(await viewer.pixelOf(point)))[0]);
const hasFetchedDecoder = (viewer) =>
  viewer.page.evaluate(() => performance.getEntriesByType("resource").some(({ name }) => name.includes("draco")));

test("a Draco mesh shows and animates, and only skinning on the server refuses it", async (t) => {
  const { client, open } = await setUp(t, [writeDracoTriangle(t, await encodeTriangle())]);
  const hold = (time) => client.call("actor.play", { actor: "triangle", clip: "hold", speed: 0, time, fade: 0 });
  await hold(0);
  const viewer = await (await open()).showing("triangle");
  const reds = async () => [await isRedAt(viewer, [0.3, 0.3, 0]), await isRedAt(viewer, [1.3, 0.3, 0])];
  await eventually(async () => assert.deepEqual(await reds(), [true, false]));
  await hold(0.5);
  await eventually(async () => assert.deepEqual(await reds(), [false, true]));
  assert.ok(await hasFetchedDecoder(viewer));
  await assert.rejects(client.call("actor.pose", { actor: "triangle", vertices: true }), new RegExp(DRACO));
});

test("a model that requires KTX2 and WebP shows, and fetches no decoder", async (t) => {
  const ktx2 = Buffer.from("\xABKTX 20\xBB\r\n\x1A\n", "latin1");
  // One white pixel.
  const webp = Buffer.from("UklGRh4AAABXRUJQVlA4TBEAAAAvAAAAAAfQ//73v/+BiOh/AAA=", "base64");
  const path = editTriangle(t, (model) => {
    model.extensionsUsed = model.extensionsRequired = ["KHR_texture_basisu", "EXT_texture_webp"];
    model.images = [{ uri: dataUri(ktx2) }, { uri: dataUri(webp) }];
    model.textures = model.extensionsUsed.map((name, source) => ({ extensions: { [name]: { source } } }));
    model.materials[0].normalTexture = { index: 0 };
    model.materials[0].pbrMetallicRoughness.baseColorTexture = { index: 1 };
  });
  const { open } = await setUp(t, [path]);
  const viewer = await (await open()).showing("triangle");
  await eventually(async () => assert.ok(await isRedAt(viewer, [0.3, 0.3, 0])));
  assert.equal(await hasFetchedDecoder(viewer), false);
});

for (const name of ["Mannequin-meshopt", "Mannequin-quantized"]) {
  test(`${name} is drawn round its bones`, needsCorpus, async (t) => {
    const { client, open } = await setUp(t, [character(`${name}.glb`)]);
    await client.call("actor.play", { actor: name, clip: "Idle_Loop", speed: 0, fade: 0 });
    const viewer = await (await open()).showing(name);
    const pixels = await Promise.all(["DEF-spine.002", "DEF-shin.L"].map((bone) => viewer.pixelOfBone(name, bone)));
    assert.deepEqual((await viewer.colors(...pixels)).map(isStage), [false, false]);
  });
}
