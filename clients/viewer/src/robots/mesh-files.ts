// Reading the mesh files that a URDF names, each in its own axes and in metres.

import type { MeshFormat } from "sinew-client";
import {
  type BufferGeometry,
  Loader,
  LoadingManager,
  type Material,
  type Matrix4,
  Mesh,
  type Object3D,
  Texture,
} from "three";
import { ColladaLoader } from "three/addons/loaders/ColladaLoader.js";
import { GLTFLoader } from "three/addons/loaders/GLTFLoader.js";
import { MTLLoader } from "three/addons/loaders/MTLLoader.js";
import { OBJLoader } from "three/addons/loaders/OBJLoader.js";
import { STLLoader } from "three/addons/loaders/STLLoader.js";
import { pageToken } from "../access/token.ts";
import { fetchModel } from "../cast/model.ts";
import { textOf } from "../files/text.ts";

export interface Piece {
  geometry: BufferGeometry;
  /** null if the file gives it none. */
  material: Material | Material[] | null;
  /** In the file's space. */
  matrix: Matrix4;
}

type Reader = (bytes: ArrayBuffer, folder: URL, manager: LoadingManager) => Piece[] | Promise<Piece[]>;

/** In a file's name these are letters like any other. */
const escapePath = (path: string) => path.replaceAll("\\", "/").replace(/[#?]/g, encodeURIComponent);

function piecesOf(root: Object3D, isOwn: (material: Material) => boolean): Piece[] {
  const pieces: Piece[] = [];
  root.updateMatrixWorld(true);
  root.traverse((object) => {
    if (!(object instanceof Mesh) || !object.geometry.getAttribute("position")?.count) return;
    const { geometry, material, matrixWorld: matrix } = object;
    if (!geometry.hasAttribute("normal")) geometry.computeVertexNormals();
    pieces.push({ geometry, material: [material].flat().some(isOwn) ? material : null, matrix });
  });
  return pieces;
}

const readStl: Reader = (bytes) => {
  const geometry = new STLLoader().parse(bytes);
  // Many exporters write zeros for these.
  geometry.deleteAttribute("normal");
  return piecesOf(new Mesh(geometry), () => false);
};

const readDae: Reader = (bytes, folder, manager) => {
  const scene = new ColladaLoader(manager).parse(textOf(bytes), folder.href)?.scene;
  if (!scene) throw new Error("it is not COLLADA");
  // The loader turns a file with Z up to have Y up, which ROS does not. Its scale is the file's unit, and stays.
  scene.rotation.set(0, 0, 0);
  return piecesOf(scene, ({ name }) => name !== Loader.DEFAULT_MATERIAL_NAME);
};

/** A line may name several, and a name may hold spaces. */
function libraryNames(obj: string): string[] {
  const lines = [...obj.matchAll(/^[ \t]*mtllib[ \t]+(.*\S)/gim)];
  return lines.flatMap(([, names = ""]) => names.split(/(?<=\.mtl)[ \t]+/i));
}

async function readLibrary(url: URL, manager: LoadingManager): Promise<MTLLoader.MaterialCreator[]> {
  // The shape is worth having without its materials.
  const bytes = await fetchModel(url).catch(() => null);
  return bytes ? [new MTLLoader(manager).parse(textOf(bytes), new URL(".", url).href)] : [];
}

const readObj: Reader = async (bytes, folder, manager) => {
  const text = textOf(bytes);
  const urls = libraryNames(text).map((name) => new URL(escapePath(name), folder));
  const libraries = (await Promise.all(urls.map((url) => readLibrary(url, manager)))).flat();
  const libraryOf = (name: string) => libraries.find(({ materialsInfo }) => name in materialsInfo);
  // The loader takes one library, and asks no more of it than this.
  const all = { create: (name: string) => libraryOf(name)?.create(name) } as MTLLoader.MaterialCreator;
  return piecesOf(new OBJLoader(manager).setMaterials(all).parse(text), ({ name }) => libraryOf(name) !== undefined);
};

const readGlb: Reader = async (bytes, folder, manager) => {
  const { scene, parser } = await new GLTFLoader(manager).parseAsync(bytes, folder.href);
  return piecesOf(scene, () => parser.json.materials?.length > 0);
};

const READERS: Record<MeshFormat, Reader> = { stl: readStl, dae: readDae, obj: readObj, glb: readGlb };

/** A texture that failed to load would draw its mesh black. */
function dropMissingTextures(material: Material): void {
  for (const [key, value] of Object.entries(material)) {
    if (value instanceof Texture && !value.image) Object.assign(material, { [key]: null });
  }
}

/** Settles once the file's textures have come too, as nothing would draw the page again for them. */
async function read(
  bytes: ArrayBuffer,
  url: URL,
  format: MeshFormat,
  locate: (path: string) => string,
): Promise<Piece[]> {
  const manager = new LoadingManager().setURLModifier((path) =>
    /^(blob|data):/.test(path) ? path : locate(escapePath(path)),
  );
  const textures = new Promise<void>((resolve) => {
    manager.onLoad = resolve;
  });
  manager.itemStart(url.href);
  const pieces = await READERS[format](bytes, new URL(".", url), manager);
  manager.itemEnd(url.href);
  await textures;
  return pieces;
}

/** An image element can show no token. So a first reading finds the textures, and a second is given them as blobs. */
async function readWithToken(bytes: ArrayBuffer, url: URL, format: MeshFormat): Promise<Piece[]> {
  const nothing = "data:,";
  const blobs = new Map<string, string>();
  const bare = await read(bytes, url, format, (path) => {
    blobs.set(path, nothing);
    return nothing;
  });
  if (blobs.size === 0) return bare;
  const fetchBlob = async (path: string) =>
    blobs.set(path, URL.createObjectURL(new Blob([await fetchModel(new URL(path, url))])));
  await Promise.allSettled([...blobs.keys()].map(fetchBlob));
  try {
    return await read(bytes, url, format, (path) => blobs.get(path) ?? nothing);
  } finally {
    for (const blob of blobs.values()) URL.revokeObjectURL(blob);
  }
}

export async function loadMeshFile(url: URL, format: MeshFormat): Promise<Piece[]> {
  const bytes = await fetchModel(url);
  const pieces = await (pageToken() ? readWithToken(bytes, url, format) : read(bytes, url, format, (path) => path));
  if (pieces.length === 0) throw new Error("it has no triangles");
  for (const material of pieces.flatMap(({ material }) => material ?? [])) dropMissingTextures(material);
  return pieces;
}
