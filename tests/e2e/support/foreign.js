// Small FBX, COLLADA and SMD files, as text.

/** A PNG of one white pixel. */
export const PNG = Buffer.from(
  "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAAAAAA6fptVAAAACklEQVR4nGP4DwABAQEAsTj2FAAAAABJRU5ErkJggg==",
  "base64",
);

const FBX_SECOND = 46186158000;
const array = (name, values) => `${name}: *${values.length} {\na: ${values.join(",")}\n}\n`;
const shift = (x, y, z) => [1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, x, y, z, 1];

function properties(values) {
  const kind = (name, value) => (Array.isArray(value) ? "Vector3D" : /Axis|Type|Mode/.test(name) ? "int" : "double");
  const rows = Object.entries(values).map(([name, value]) => `P: "${name}", "${kind(name, value)}", "", "",${value}\n`);
  return `Properties70: {\n${rows.join("")}}\n`;
}

/** Builds an ASCII FBX. Each method adds an object under a parent, and gives its id. */
export class Fbx {
  #objects = [];
  #connections = [];
  #layer;

  constructor(settings = {}) {
    this.settings = { UnitScaleFactor: 1, TimeMode: 6, ...settings };
  }

  #add(kind, name, type, body, parent, property) {
    const id = this.#objects.length + 1;
    this.#objects.push(`${kind}: ${id}, "${kind}::${name}", "${type}" {\n${body}}\n`);
    if (parent !== undefined) this.#connect(id, parent, property);
    return id;
  }

  #connect(id, parent, property) {
    this.#connections.push(property ? `C: "OP",${id},${parent}, "${property}"\n` : `C: "OO",${id},${parent}\n`);
  }

  node(name, values = {}, parent = 0) {
    return this.#add("Model", name, "Null", `Version: 232\n${properties(values)}`, parent);
  }

  triangle(node, corners) {
    const body = `${array("Vertices", corners.flat())}${array("PolygonVertexIndex", [0, 1, -3])}
LayerElementMaterial: 0 {
MappingInformationType: "AllSame"\nReferenceInformationType: "IndexToDirect"\n${array("Materials", [0])}}
Layer: 0 {\nLayerElement: {\nType: "LayerElementMaterial"\nTypedIndex: 0\n}\n}\n`;
    return this.#add("Geometry", "triangle", "Mesh", body, node);
  }

  /** Each of `bones` is `{node, origin, weights}`, with a weight for each of the first corners. */
  skin(geometry, bones) {
    const skin = this.#add("Deformer", "", "Skin", "", geometry);
    for (const { node, origin, weights } of bones) {
      const body = [
        array("Indexes", [...weights.keys()]),
        array("Weights", weights),
        array("Transform", shift(...origin.map((part) => -part))),
        array("TransformLink", shift(...origin)),
      ];
      this.#connect(node, this.#add("Deformer", "", "Cluster", body.join(""), skin));
    }
  }

  /** Each morph, by name, moves the first corner. Gives their channels. */
  morphs(geometry, offsets) {
    const deformer = this.#add("Deformer", "", "BlendShape", "", geometry);
    return Object.entries(offsets).map(([name, offset]) => {
      const channel = this.#add("Deformer", name, "BlendShapeChannel", "", deformer);
      const body = array("Indexes", [0]) + array("Vertices", offset) + array("Normals", [0, 0, 0]);
      this.#add("Geometry", name, "Shape", body, channel);
      return channel;
    });
  }

  /** With `content`, the image is embedded. */
  texture(node, path, content) {
    const material = this.#add("Material", "paint", "", `ShadingModel: "phong"\n${properties({})}`, node);
    const names = `FileName: "${path}"\nRelativeFilename: "${path}"\n`;
    const texture = this.#add("Texture", "map", "", names, material, "DiffuseColor");
    if (content) this.#add("Video", "map", "Clip", `${names}Content: ,\n"${content.toString("base64")}"\n`, texture);
  }

  clip(name) {
    this.#layer = this.#add("AnimationLayer", "", "", "", this.#add("AnimationStack", name, "", ""));
  }

  /** `curves` has, for each part such as X, its value by the second. */
  animate(target, property, curves) {
    const node = this.#add("AnimationCurveNode", "", "", "", this.#layer);
    this.#connect(node, target, property);
    for (const [part, keys] of Object.entries(curves)) {
      const times = Object.keys(keys).map((second) => second * FBX_SECOND);
      const body = array("KeyTime", times) + array("KeyValueFloat", Object.values(keys));
      this.#add("AnimationCurve", "", "", body, node, `d|${part}`);
    }
  }

  toString() {
    return `; FBX 7.4.0 project file
FBXHeaderExtension: {\nFBXVersion: 7400\n}
GlobalSettings: {\n${properties(this.settings)}}
Objects: {\n${this.#objects.join("")}}
Connections: {\n${this.#connections.join("")}}\n`;
  }
}

/** An elbow 10 units up. In a second, the forearm turns a quarter about X. */
export function smd({ material = "skin.png", frames = [0, 30], mesh = true } = {}) {
  const frame = (time) => `time ${time}\n0 0 0 0 0 0 0\n1 0 0 10 ${(time / 30) * (Math.PI / 2)} 0 0\n`;
  // The corners have a parent alone, one link to another bone, and a link for half of the weight.
  const corners = "1 0 0 20 1 0 0 0 0\n0 0 5 10 1 0 0 0 1 1 1 1.0\n0 0 0 30 1 0 0 1 0 1 1 0.5\n";
  return `version 1
nodes\n0 "upper arm" -1\n1 "Unterärmel" 0\nend
skeleton\n${frames.map(frame).join("")}end
${mesh ? `triangles\n${material}\n${corners}end\n` : ""}`;
}

/** An animation that slides the node with that id from the origin, in `seconds`. */
export function colladaSlide(id, seconds, to) {
  const source = (name, values, parts) => `<source id="${id}-${name}">
    <float_array id="${id}-${name}-data" count="${values.length}">${values.join(" ")}</float_array>
    <technique_common><accessor source="#${id}-${name}-data" count="2" stride="${parts.length}">
    ${parts.map((part) => `<param name="${part}" type="float"/>`).join("")}</accessor></technique_common></source>`;
  return `<animation>${source("in", [0, seconds], ["TIME"])}${source("out", [0, 0, 0, ...to], ["X", "Y", "Z"])}
    <sampler id="${id}-keys"><input semantic="INPUT" source="#${id}-in"/><input semantic="OUTPUT" source="#${id}-out"/>
    </sampler><channel source="#${id}-keys" target="${id}/at"/></animation>`;
}

export function colladaNode(id, name, children = "") {
  return `<node id="${id}" name="${name}"><translate sid="at">0 0 0</translate>${children}</node>`;
}

export function collada({ asset = "", nodes, animations = "" }) {
  return `<?xml version="1.0" encoding="utf-8"?>
<COLLADA xmlns="http://www.collada.org/2005/11/COLLADASchema" version="1.4.1">
<asset>${asset}</asset><library_animations>${animations}</library_animations>
<library_visual_scenes><visual_scene id="scene">${nodes}</visual_scene></library_visual_scenes>
<scene><instance_visual_scene url="#scene"/></scene></COLLADA>\n`;
}
