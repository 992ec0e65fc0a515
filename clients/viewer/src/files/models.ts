// From the files that were dropped together to the models to send. The server takes one file at a time, so a .gltf
// gets its buffers and images put inside it.

import { textOf } from "./text.ts";

const HEAD_BYTES = 1024;

interface Gltf {
  buffers?: { uri?: unknown }[];
  images?: { uri?: unknown }[];
}

export interface DroppedModel {
  name: string;
  /** Rejects if a file that it needs was not dropped with it. */
  read(): Promise<Blob>;
}

interface Dropped {
  file: File;
  gltf: Gltf | null;
  /** Its content says that it is motion alone. */
  isMotion: boolean;
}

/** What cannot be parsed is sent as it is, for the server to say what is wrong. */
async function examine(file: File): Promise<Dropped> {
  const bytes = await file
    .slice(0, HEAD_BYTES)
    .arrayBuffer()
    .catch(() => {
      throw new Error(`"${file.name}" cannot be read; if it is a folder, drop the files that are in it`);
    });
  const head = textOf(bytes).trimStart();
  const parse = async () => JSON.parse(textOf(await file.arrayBuffer()));
  const gltf = head.startsWith("{") ? await parse().catch(() => null) : null;
  return { file, gltf, isMotion: /^HIERARCHY/i.test(head) };
}

/** Those of a list's items that name another file. */
function linksIn(items: Gltf["buffers"]): { uri: string }[] {
  const isLink = (item: { uri?: unknown }): item is { uri: string } =>
    typeof item?.uri === "string" && !/^data:/i.test(item.uri);
  return Array.isArray(items) ? items.filter(isLink) : [];
}

/** A drop has no folders, so only the last name counts. */
function fileNameIn(uri: string): string {
  const name = uri.split(/[/\\]/).at(-1) ?? "";
  try {
    return decodeURIComponent(name);
  } catch {
    return name;
  }
}

function findFile(files: File[], uri: string): File | undefined {
  const name = fileNameIn(uri);
  const isAlike = (file: File) => file.name.normalize().toLowerCase() === name.normalize().toLowerCase();
  return files.find((file) => file.name === name) ?? files.find(isAlike);
}

function dataUriOf(file: File): Promise<string> {
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve(String(reader.result));
    reader.onerror = () => reject(new Error(`"${file.name}" cannot be read`));
    reader.readAsDataURL(file);
  });
}

function linksOf({ gltf }: Dropped): { uri: string }[] {
  return [...linksIn(gltf?.buffers), ...linksIn(gltf?.images)];
}

async function embed(model: Dropped, files: File[]): Promise<Blob> {
  const missing = linksIn(model.gltf?.buffers).find(({ uri }) => !findFile(files, uri));
  if (missing) {
    const needed = fileNameIn(missing.uri);
    throw new Error(`"${model.file.name}" needs "${needed}"; open them together, or export the model as one GLB`);
  }
  const links = linksOf(model);
  for (const link of links) {
    const file = findFile(files, link.uri);
    if (file) link.uri = await dataUriOf(file);
  }
  return links.length > 0 ? new Blob([JSON.stringify(model.gltf)]) : model.file;
}

/** Motion comes last, to find its humanoid there. Where only the server can tell, the smaller file is likelier to be that. */
export async function modelsAmong(files: File[]): Promise<DroppedModel[]> {
  const dropped = await Promise.all(files.map(examine));
  const parts = new Set(dropped.flatMap(linksOf).map(({ uri }) => findFile(files, uri)));
  const models = dropped.filter(({ file }) => !parts.has(file) && !file.type.startsWith("image/"));
  return (models.length > 0 ? models : dropped)
    .sort((a, b) => Number(a.isMotion) - Number(b.isMotion) || b.file.size - a.file.size)
    .map((model) => ({ name: model.file.name, read: () => embed(model, files) }));
}
