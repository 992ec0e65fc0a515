// Small mesh files of one triangle, from the origin to 1 on X and 2 on Z, and a URDF that shows them.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { scratchFolder } from "../../e2e/support/folder.js";

const CORNERS = [
  [0, 0, 0],
  [1, 0, 0],
  [0, 0, 2],
];
const FLOATS = Buffer.from(Float32Array.from(CORNERS.flat()).buffer);
const lines = (word) => CORNERS.map((corner) => `${word} ${corner.join(" ")}`).join("\n");
const words = (...values) => Buffer.from(Uint32Array.from(values).buffer);

/** One green pixel. */
export const PNG = Buffer.from(
  "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M/wHwAEBgIApD5fRAAAAABJRU5ErkJggg==",
  "base64",
);

export const TEXT_STL = `solid t\nfacet normal 0 0 0\nouter loop\n${lines("vertex")}\nendloop\nendfacet\nendsolid t\n`;
export const BINARY_STL = Buffer.concat([Buffer.alloc(80), words(1, 0, 0, 0), FLOATS, Buffer.alloc(2)]);

export function obj(library) {
  const materials = library ? `mtllib ${library}\r\nusemtl paint\r\n` : "";
  return `${materials}${lines("v")}\nvt 0 0\nf 1/1 2/1 3/1\n`;
}

/** In centimetres, and blue unless it has a texture. */
export function dae(upAxis, texture) {
  const images = texture
    ? `<library_images><image id="i"><init_from>${texture}</init_from></image></library_images>`
    : "";
  const paint = texture ? '<texture texture="i"/>' : "<color>0 0 1 1</color>";
  const positions = CORNERS.flat().map((metres) => 100 * metres);
  return `<?xml version="1.0"?>
<COLLADA xmlns="http://www.collada.org/2005/11/COLLADASchema" version="1.4.1">
  <asset><unit name="centimeter" meter="0.01"/><up_axis>${upAxis}</up_axis></asset>${images}
  <library_effects><effect id="e"><profile_COMMON><technique sid="common">
    <lambert><diffuse>${paint}</diffuse></lambert>
  </technique></profile_COMMON></effect></library_effects>
  <library_materials><material id="m" name="paint"><instance_effect url="#e"/></material></library_materials>
  <library_geometries><geometry id="g"><mesh>
    <source id="p"><float_array id="a" count="9">${positions.join(" ")}</float_array>
      <technique_common><accessor source="#a" count="3" stride="3"/></technique_common></source>
    <vertices id="v"><input semantic="POSITION" source="#p"/></vertices>
    <triangles count="1" material="s"><input semantic="VERTEX" source="#v" offset="0"/><p>0 1 2</p></triangles>
  </mesh></geometry></library_geometries>
  <library_visual_scenes><visual_scene id="scene"><node><instance_geometry url="#g">
    <bind_material><technique_common><instance_material symbol="s" target="#m"/></technique_common></bind_material>
  </instance_geometry></node></visual_scene></library_visual_scenes>
  <scene><instance_visual_scene url="#scene"/></scene>
</COLLADA>`;
}

/** Yellow, in a node that is moved by 1 on X. */
export function glb() {
  const text = JSON.stringify({
    asset: { version: "2.0" },
    scenes: [{ nodes: [0] }],
    nodes: [{ mesh: 0, translation: [1, 0, 0] }],
    meshes: [{ primitives: [{ attributes: { POSITION: 0 }, material: 0 }] }],
    materials: [{ pbrMetallicRoughness: { baseColorFactor: [1, 1, 0, 1] } }],
    accessors: [{ bufferView: 0, componentType: 5126, count: 3, type: "VEC3", min: [0, 0, 0], max: [1, 0, 2] }],
    bufferViews: [{ buffer: 0, byteLength: FLOATS.length }],
    buffers: [{ byteLength: FLOATS.length }],
  });
  const json = Buffer.from(text.padEnd(4 * Math.ceil(text.length / 4)));
  const chunks = [words(json.length), Buffer.from("JSON"), json, words(FLOATS.length), Buffer.from("BIN\0"), FLOATS];
  return Buffer.concat([Buffer.from("glTF"), words(2, 28 + json.length + FLOATS.length), ...chunks]);
}

/** Writes `files` and "rig.urdf", which has `body` in its `<robot>`. Gives the URDF's path. */
export function writeRobot(t, body, files = {}) {
  const folder = scratchFolder(t);
  for (const [name, content] of Object.entries(files)) writeFileSync(join(folder, name), content);
  writeFileSync(join(folder, "rig.urdf"), `<robot name="rig">${body}</robot>`);
  return join(folder, "rig.urdf");
}
