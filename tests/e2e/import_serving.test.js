// FBX, COLLADA and SMD in a server: the GLB that it gives viewers, the files that it reads, and the converter's process.
import assert from "node:assert/strict";
import { once } from "node:events";
import { existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import validator from "gltf-validator";
import { scratchFolder } from "./support/folder.js";
import { collada, colladaNode, colladaSlide, Fbx, PNG, smd } from "./support/foreign.js";
import { http, postRpc } from "./support/http.js";
import { CORPUS, needsCorpus, runSinew, serve, startServer } from "./support/server.js";

function writeFiles(t, files) {
  const folder = scratchFolder(t);
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), content);
  }
  return folder;
}

async function call(server, method, params) {
  const body = JSON.stringify({ jsonrpc: "2.0", id: 1, method, params });
  const { result, error } = JSON.parse((await postRpc(server, body, { "content-type": "application/json" })).text);
  assert.equal(error, undefined);
  return result;
}

/** Loads a rig, and has the validator read its GLB. */
async function load(server, path) {
  const { url, warnings } = await call(server, "rig.load", { rig: path.replace(/\W/g, "_"), path });
  const { bytes } = await http(server, url);
  const { issues } = await validator.validateBytes(new Uint8Array(bytes));
  assert.deepEqual(
    issues.messages.filter(({ severity }) => severity === 0),
    [],
    path,
  );
  const json = JSON.parse(bytes.toString("utf8", 20, 20 + bytes.readUInt32LE(12)));
  return { bytes, warnings, isTextured: json.materials?.some((paint) => paint.pbrMetallicRoughness.baseColorTexture) };
}

/** It has a skin over two trees, a morph and a clip too. */
function texturedFbx(path, content) {
  const fbx = new Fbx();
  const body = fbx.node("body");
  const geometry = fbx.triangle(body, [
    [0, 0, 0],
    [1, 0, 0],
    [0, 1, 0],
  ]);
  fbx.texture(body, path, content);
  fbx.skin(geometry, [{ node: fbx.node("bone"), origin: [0, 0, 0], weights: [1, 1] }]);
  fbx.clip("Take 001");
  fbx.animate(fbx.morphs(geometry, { smile: [1, 0, 0] })[0], "DeformPercent", { DeformPercent: { 0: 0, 1: 100 } });
  return `${fbx}`;
}

test("a texture is found inside the file or near it, and never outside the assets", async (t) => {
  const folder = writeFiles(t, {
    "assets/embedded.fbx": texturedFbx("gone.png", PNG),
    "assets/relative.fbx": texturedFbx("maps\\wood.png"),
    "assets/artist.fbx": texturedFbx("C:\\Users\\Zoë\\my skin.png"),
    "assets/twin.fbx": texturedFbx("/home/zoe/hair.tga"),
    "assets/spaced.smd": smd({ material: "my skin" }),
    "assets/climbing.fbx": texturedFbx("../secret.png"),
    "assets/maps/wood.png": PNG,
    "assets/my skin.png": PNG,
    "assets/textures/hair.png": PNG,
    "secret.png": PNG,
  });
  writeFileSync(join(folder, "assets/absolute.fbx"), texturedFbx(join(folder, "secret.png")));
  const server = await serve(t, ["--assets", join(folder, "assets")], { cwd: join(folder, "assets") });
  for (const path of ["embedded.fbx", "relative.fbx", "artist.fbx", "twin.fbx", "spaced.smd"]) {
    const { isTextured, warnings } = await load(server, path);
    assert.deepEqual([isTextured, warnings], [true, []], path);
  }
  for (const path of ["climbing.fbx", "absolute.fbx"]) {
    const { isTextured, warnings } = await load(server, path);
    assert.deepEqual([isTextured, warnings], [false, ['images[0] is left out: "secret.png": no such file']], path);
  }
});

test("the same bytes give the same GLB, whatever the file is called", async (t) => {
  const cwd = writeFiles(t, { "walk.fbx": texturedFbx("a.png", PNG), "run.fbx": texturedFbx("a.png", PNG) });
  const server = await serve(t, ["--assets", cwd], { cwd });
  assert.deepEqual((await load(server, "walk.fbx")).bytes, (await load(server, "run.fbx")).bytes);
});

test("the corpus's files become valid GLBs", needsCorpus, async (t) => {
  const folder = join(CORPUS, "characters");
  const server = await serve(t, ["--assets", folder]);
  const files = readdirSync(folder).filter((name) => /\.(fbx|dae|smd)$|meshopt\.glb$/.test(name));
  assert.equal(files.length, 6);
  for (const file of files) await load(server, file);
});

test("with no assimp, the error says what to install", async (t) => {
  const cwd = writeFiles(t, { "arm.smd": smd(), "libassimp.so.5": "", "libassimp.so.6": "" });
  const { status, stderr } = await runSinew(["inspect", "arm.smd"], { cwd, env: { LD_LIBRARY_PATH: cwd } });
  assert.equal(status, 1);
  assert.match(stderr, /install that \(on Debian, libassimp5\)/);
});

async function until(what, find) {
  for (let tries = 0; tries < 1000; tries++) {
    const found = find();
    if (found) return found;
    await sleep(20);
  }
  assert.fail(`waited in vain for ${what}`);
}

/** Empty once the process is gone. */
function statusOf(id) {
  try {
    return readFileSync(`/proc/${id}/status`, "utf8");
  } catch {
    return "";
  }
}

/** A server at work on a file that takes assimp minutes, and the id of its converter once that is confined. */
async function startConverting(t) {
  const ids = Array.from({ length: 3000 }, (_, index) => `node${index}`);
  const nodes = ids.map((id) => colladaNode(id, id)).join("");
  const animations = ids.map((id) => `<animation>${colladaSlide(id, 1, [1, 0, 0]).repeat(2)}</animation>`).join("");
  const cwd = writeFiles(t, { "slow.dae": collada({ nodes, animations }) });
  const server = await startServer(["--assets", cwd], { cwd, env: { ...process.env, SECRET: "1" } });
  t.after(() => server.process.kill("SIGKILL"));
  call(server, "rig.load", { rig: "slow", path: "slow.dae" }).catch(() => {});
  const confined = new RegExp(`^Name:\tsinew-convert$.*^PPid:\t${server.process.pid}$.*^NoNewPrivs:\t1$`, "ms");
  const id = await until("the converter", () => readdirSync("/proc").find((name) => confined.test(statusOf(name))));
  return { server, id };
}

test("the converter inherits nothing, holds up no call, and ends when the server stops", async (t) => {
  const { server, id } = await startConverting(t);
  assert.deepEqual(readdirSync(`/proc/${id}/fd`), ["0", "1", "2"]);
  assert.doesNotMatch(readFileSync(`/proc/${id}/environ`, "utf8"), /SECRET/);
  assert.match(readFileSync(`/proc/${id}/limits`, "utf8"), /Max open files +0 +0/);
  assert.ok((await call(server, "room.list")).rooms.length > 0);
  await server.stop();
  assert.equal(existsSync(`/proc/${id}`), false);
});

test("the converter dies with a server that is killed", async (t) => {
  const { server, id } = await startConverting(t);
  server.process.kill("SIGKILL");
  await once(server.process, "close");
  await until("the converter to end", () => !/^State:\t[RSD]/m.test(statusOf(id)));
});
