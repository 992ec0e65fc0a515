import assert from "node:assert/strict";
import { copyFileSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import Ajv from "ajv";
import { scratchFolder } from "./support/folder.js";
import { seededRandom } from "./support/maths.js";
import { randomScene, shown, shownAt, spoilOneValue } from "./support/performance.js";
import { addPerformer, openRoom, Visitor } from "./support/room.js";
import { ROOT, runSinew, serve } from "./support/server.js";
import { connectTcp } from "./support/tcp.js";

const SCENES = join(ROOT, "server/scenes");
const BUILT_IN = readdirSync(SCENES).map((file) => file.replace(/\.json$/, ""));
const MODEL = join(ROOT, "build/club.glb");

const visit = async (server, room = "main") => new Visitor(server, await connectTcp(server), room);
const withModel = (path) => ({ version: 1, rigs: [{ rig: "r", path }], actors: [{ actor: "a", rig: "r" }] });

function save(folder, file, scene) {
  writeFileSync(
    join(folder, file),
    Buffer.isBuffer(scene) || typeof scene === "string" ? scene : JSON.stringify(scene),
  );
  return join(folder, file);
}

test("each built-in scene is a file, has a room, and plays without a fault", async (t) => {
  const room = await openRoom(t, { args: [] });
  const { rooms } = await room.client.call("room.list");
  await room.call("room.watch");
  for (const name of BUILT_IN) {
    const scene = JSON.parse(readFileSync(join(SCENES, `${name}.json`), "utf8"));
    assert.equal(rooms.find((listed) => listed.room === name).description, scene.description);
    const ticks = scene.spawn ? 60 : 1500; // a crowd makes up in actors what it lacks in time
    await room.call("room.load", { scene });
    await room.step(ticks);
    const hash = await room.hash();
    await room.call("room.load", { path: `builtin:${name}` });
    await room.step(ticks);
    assert.equal(await room.hash(), hash, name);
    assert.equal((await room.call("room.describe")).resets, 0, name);
  }
  assert.deepEqual(room.client.notifications("call.failed"), []);
});

test("the names of built-in rooms and of a scene's rigs go to a client that asks for them", async (t) => {
  const room = await openRoom(t);
  assert.deepEqual((await (await room.create("reach")).call("room.describe")).actors, []);
  assert.match((await room.client.refusal("room.create", { room: "reach" })).message, /already a room/);
  const { hash } = await room.client.call("rig.define", { rig: "mannequin", bones: [{ name: "b" }] });
  const [actor] = (await room.call("room.load", { path: "builtin:main" })).actors;
  assert.notEqual(actor.rig_hash, hash);
  assert.equal((await room.client.call("rig.describe", { rig: "mannequin" })).hash, hash);
});

test("an export loads back to the same room, and exports the same again", async (t) => {
  const room = await openRoom(t);
  const copy = await room.create("copy");
  const random = seededRandom(11);
  const loads = [
    ...[1, 2, 3, 4].map((seed) => ({ scene: randomScene(seed) })),
    ...BUILT_IN.map((name) => ({ path: `builtin:${name}` })),
  ];
  for (const load of loads) {
    const what = load.path ?? "a random scene";
    await room.call("room.load", load);
    await room.step(1 + Math.floor(200 * random()));
    const scene = await room.call("room.export");
    await copy.call("room.load", { scene });
    assert.equal(JSON.stringify(await copy.call("room.export")), JSON.stringify(scene), what);
    if (load.path === "builtin:arm") continue; // it refuses a seek
    const time = 4 * random();
    assert.deepEqual(await shownAt(copy, time, 0.5), await shownAt(room, time, 0.5), what);
  }
});

test("playing does not change an export", async (t) => {
  const room = await openRoom(t);
  for (let seed = 1; seed <= 6; seed++) {
    await room.call("room.load", { scene: randomScene(seed) });
    const first = await room.call("room.export");
    await room.step(40 * seed);
    const { time, ...later } = await room.call("room.export");
    assert.deepEqual([time, later], [(40 * seed) / 60, first], `seed ${seed}`);
  }
});

test("an export has the tables' order and no defaults, however the calls were written", async (t) => {
  const room = await openRoom(t, { clock: "live", rate: 60 });
  await room.client.call("rig.define", { rig: "dot", units: 0.01, bones: [{ scale: [1, 1, 1], name: "dot" }] });
  await room.call("actor.add", { scale: 0.01, position: [0, 0, 0], rig: "dot", actor: "z", owned: true });
  await room.call("actor.add", { data: { b: 1, a: 2 }, position: [1, 0, 0], rig: "figure", actor: "a" });
  await room.call("target.add", { target: "t" });
  await room.call("solver.add", {
    target: "t",
    tip: "head",
    iterations: 8,
    root: "spine",
    type: "ccd",
    weight: 1,
    solver: "s",
    actor: "a",
  });
  await room.call("actor.attach", { actor: "z", frame: { bone: 6, actor: "a" }, rotation: [0, 0, 0, 2] });
  const late = { time: 1e6, method: "solver.set" };
  await room.call("room.schedule", {
    ...late,
    params: { tolerance: null, iterations: 8, fade: 0, solver: "s", actor: "a" },
  });
  const expected = {
    version: 1,
    rigs: [
      { rig: "dot", bones: [{ name: "dot" }], units: 0.01 },
      { rig: "figure", path: "builtin:mannequin" },
    ],
    actors: [
      { actor: "z", rig: "dot", attach: { frame: { actor: "a", bone: "head" } } },
      {
        actor: "a",
        rig: "figure",
        position: [1, 0, 0],
        data: { b: 1, a: 2 },
        solvers: [{ solver: "s", type: "ccd", root: "spine", tip: "head", target: "t" }],
      },
    ],
    targets: [{ target: "t" }],
    calls: [{ ...late, params: { actor: "a", solver: "s", iterations: 8, tolerance: null } }],
  };
  assert.equal(JSON.stringify(await room.call("room.export")), JSON.stringify(expected));
});

test("a room made by calls loads back with its clips where they were", async (t) => {
  const room = await openRoom(t);
  await room.step(17);
  await addPerformer(room, "a", { position: [1, 2, 3], scale: 2 });
  await room.call("target.tween", { target: "a's hand", to: [1, 4, 3.5], duration: 2 });
  await room.step(40);
  const copy = await room.create("copy");
  await copy.call("room.load", { scene: await room.call("room.export") });
  assert.deepEqual(await shown(copy), await shownAt(room, 57 / 60));
});

test("an export has the clip that plays now, and only the calls that work with it", async (t) => {
  const room = await openRoom(t);
  await addPerformer(room, "a");
  await room.step(120);
  await room.call("actor.stop", { actor: "a" });
  await room.call("room.schedule", { time: 1.5, method: "actor.play", params: { actor: "a", speed: 2 } });
  for (const [time, layers, calls] of [
    [1, [{ clip: "walk" }], 1],
    [3, undefined, undefined],
  ]) {
    await room.call("room.seek", { time });
    const scene = await room.call("room.export");
    assert.deepEqual([scene.actors[0].layers, scene.calls?.length], [layers, calls]);
    await room.client.call("room.load", { room: "copy", scene });
  }
});

test("an export tells apart rigs that had one name, and leaves out calls that can no longer work", async (t) => {
  const room = await openRoom(t);
  for (const name of ["first", "second"]) {
    await room.client.call("rig.define", { rig: "r", bones: [{ name }] });
    await room.call("actor.add", { actor: name, rig: "r" });
    await room.client.call("rig.remove", { rig: "r" });
  }
  await room.call("room.schedule", { time: 1, method: "actor.remove", params: { actor: "gone" } });
  const scene = await room.call("room.export");
  assert.deepEqual([scene.actors.map(({ rig }) => rig), scene.calls], [["r", "r_2"], undefined]);
  await room.call("room.load", { scene });
  assert.deepEqual(Object.keys(await room.matrices("second")), ["second"]);
});

test("an export has relative paths, and serves as it did", async (t) => {
  const top = scratchFolder(t);
  const [cwd, elsewhere] = ["work", "elsewhere"].map((name) => join(top, name));
  for (const folder of [join(cwd, "models"), elsewhere]) {
    mkdirSync(folder, { recursive: true });
    copyFileSync(MODEL, join(folder, "m.glb"));
  }
  for (const [operand, path, savedIn] of [
    [join(cwd, "models/m.glb"), "models/m.glb", cwd],
    [save(join(cwd, "models"), "s.json", withModel("m.glb")), "models/m.glb", top],
    [save(cwd, "windows.json", withModel("models\\m.glb")), "models/m.glb", cwd],
    [join(elsewhere, "m.glb"), "../elsewhere/m.glb", cwd],
    [save(elsewhere, "s.json", withModel("m.glb")), "../elsewhere/m.glb", top],
  ]) {
    const server = await serve(t, [operand], { cwd });
    const { stdout } = await runSinew(["call", "room.export", "--pretty", "--server", server.url]);
    const scene = JSON.parse(stdout);
    assert.equal(scene.rigs[0].path, path, operand);
    await (await visit(server)).call("room.load", { scene });
    const again = await visit(await serve(t, [save(savedIn, "saved.json", stdout)], { cwd }));
    assert.deepEqual(await again.call("room.export"), scene, operand);
  }
});

test("a client's scene reads nothing outside the asset folders", async (t) => {
  const top = scratchFolder(t);
  const assets = join(top, "assets");
  mkdirSync(assets);
  copyFileSync(MODEL, join(top, "secret.glb"));
  save(top, "outside.json", { version: 1 });
  save(assets, "inside.json", withModel("../secret.glb"));
  const room = await openRoom(t, { args: ["--assets", assets] });
  for (const load of [
    { path: "../outside.json" },
    { path: "inside.json" },
    { scene: withModel("../secret.glb") },
    { scene: withModel(join(top, "secret.glb")) },
  ]) {
    assert.match((await room.refusal("room.load", load)).message, /outside the asset folders/);
  }
});

test("the first file fills main, later scenes get rooms of their names, and models share one", async (t) => {
  const folder = scratchFolder(t);
  const scene = save(folder, "show.json", { version: 1, rate: 30, clock: "manual", time: 2, paused: true });
  const room = await visit(await serve(t, ["builtin:reach", MODEL, scene, "builtin:mannequin"]), "show");
  const { rooms } = await room.client.call("room.list");
  assert.deepEqual(
    rooms.map(({ room, rate }) => [room, rate]),
    [
      ["main", 60],
      ["club", 60],
      ["show", 30],
    ],
  );
  assert.equal((await room.client.call("actor.list", { room: "club" })).actors.length, 2);
  assert.equal((await room.step(5)).time, 2);
  const { status, stderr } = await runSinew(["serve", "--listen", "127.0.0.1:0", MODEL, scene, scene]);
  assert.deepEqual([status, /already fills the room "show"/.test(stderr)], [1, true], stderr);
});

test("a scene reads alike with a byte-order mark, Windows line ends, or as UTF-16", async (t) => {
  const folder = scratchFolder(t);
  const room = await openRoom(t, { args: ["--assets", folder] });
  const text = JSON.stringify({ ...randomScene(1), description: "Grüße ✋" }, null, "\t").replaceAll("\n", "\r\n");
  const exports = [];
  for (const bytes of [text, `\uFEFF${text}`, Buffer.from(`\uFEFF${text}`, "utf16le")]) {
    save(folder, "s.json", bytes);
    await room.call("room.load", { path: "s.json" });
    exports.push(await room.call("room.export"));
  }
  assert.equal(exports[0].description, "Grüße ✋");
  assert.deepEqual(exports, Array(3).fill(exports[0]));
});

const GOOD = `{
  "version": 1,
  "rigs": [{ "rig": "figure", "path": "builtin:mannequin" }],
  "actors": [
    { "actor": "é", "rig": "figure", "position": [0, 0, 0] },
    { "actor": "b", "rig": "figure",
      "attach": { "frame": { "actor": "é" } },
      "layers": [{ "clip": "walk" }],
      "solvers": [{ "solver": "s", "type": "two_bone", "tip": "leftHand", "target": "t" }] }
  ],
  "targets": [{ "target": "t", "tween": { "keys": [{ "time": 0, "position": [0, 0, 0] },
                                                   { "time": 1, "position": [1, 1, 1] }] } }],
  "calls": [
    { "time": 2, "method": "actor.play", "params": { "actor": "b", "clip": "run" } },
    { "time": 1, "method": "actor.detach", "params": { "actor": "b" } }
  ]
}`;

const LINE = '{ "to": [1, 1, 1], "duration": 1 }';

// Each has the text to change, what it becomes, and how the error must start after the file's name.
const FAULTS = [
  ['"version": 1,', '"version": 1', "3:3: bad JSON: "],
  ['"version": 1', '"version": 2', "2:14: version: it has format version 2, and this server reads version 1"],
  ['"version": 1,', "", '1:1: parameter "version" is missing'],
  ['"actors"', '"actor"', '4:12: unknown parameter "actor"; known here: $schema, version'],
  ["builtin:mannequin", "lost.glb", '3:12: rigs[0]: path "lost.glb": no such file'],
  ['"figure", "position"', '"ogre", "position"', '5:5: actors[0]: no rig is called "ogre" in the scene\'s "rigs"'],
  [
    '"figure", "position": [0, 0, 0]',
    '"figure", "position": [0, 0]',
    '5:50: actors[0]: parameter "position": must be 3',
  ],
  ['"actor": "b", "rig"', '"actor": "é", "rig"', '6:5: actors[1]: there is already an actor called "é"'],
  ['{ "actor": "é" }', '{ "actor": "b" }', '7:17: actors[1].attach: attaching actor "b" to itself would make a loop'],
  ['"walk"', '"dance"', '8:18: actors[1].layers[0]: actor "b": '],
  ['[{ "clip": "walk" }]', '{ "clip": "walk" }', "8:17: actors[1].layers: must be an array"],
  ['{ "clip": "walk" }', '"walk"', "8:18: actors[1].layers[0]: must be an object, with the parameters of actor.play"],
  ['{ "clip": "walk" }', '{ "clip": "walk", "actor": "é" }', '8:45: actors[1].layers[0]: parameter "actor" is not'],
  ['{ "clip": "walk" }', '{ "clip": "walk" }, { "clip": "run" }', "8:38: actors[1].layers[1]: layer 0 is taken"],
  [
    /"tween": \{.*?\] \} \}/s,
    `"tween": [${LINE}, ${LINE}] }`,
    '11:78: targets[0].tween[1]: parameter "start": must be after 0',
  ],
  ['"leftHand"', '"paw"', '9:63: actors[1].solvers[0]: two_bone solver "s": parameter "tip": '],
  ["[1, 1, 1]", "[1, 1e999, 1]", '12:81: parameter "targets": item 0: parameter "tween": parameter "keys": item 1: '],
  ["[1, 1, 1]", '"up"', '12:77: targets[0].tween: parameter "keys": item 1: parameter "position": must be 3 numbers'],
  ['"run"', '"dance"', '14:52: calls[0].params: actor "b": '],
  ['"actor.detach"', '"room.pause"', '15:28: calls[1]: parameter "method": "room.pause" is no method that'],
  ['"actor.detach"', '"actor.remove"', '14:52: calls[0].params: no actor is called "b"'],
];

test("an error gives the file, the place in it and the cause, and changes nothing", async (t) => {
  const folder = scratchFolder(t);
  const room = await openRoom(t, { args: ["--assets", folder] });
  save(folder, "good.json", GOOD);
  await room.call("room.load", { path: "good.json" });
  const server = async () => [
    await room.hash(),
    await room.client.call("room.list"),
    await room.client.call("rig.list"),
  ];
  const before = await server();
  for (const [from, to, start] of FAULTS) {
    save(folder, "bad.json", GOOD.replace(from, to));
    for (const name of [room.room, "new"]) {
      const { message } = await room.refusal("room.load", { room: name, path: "bad.json" });
      assert.equal(message.slice(0, "bad.json:".length + start.length), `bad.json:${start}`, message);
    }
  }
  assert.deepEqual(await server(), before);

  const { status, stdout, stderr } = await runSinew(["serve", "--listen", "127.0.0.1:0", "bad.json"], { cwd: folder });
  assert.deepEqual([status, stdout], [1, ""]);
  assert.match(stderr, /bad\.json:14:52: calls\[0\]\.params: no actor/);
});

test("whatever value is put wherever, a scene loads or is refused, and the schema refuses no scene that loads", async (t) => {
  const room = await openRoom(t);
  const response = await fetch(`${room.server.url}/scene.schema.json`);
  const isValid = new Ajv({ allowUnionTypes: true }).compile(await response.json());
  const files = BUILT_IN.map((name) => JSON.parse(readFileSync(join(SCENES, `${name}.json`), "utf8")));
  for (const scene of [...files, randomScene(1), JSON.parse(GOOD)])
    assert.ok(isValid(scene), JSON.stringify(isValid.errors));

  const random = seededRandom(5);
  const counts = { loaded: 0, caughtByBoth: 0 };
  for (let round = 0; round < 450; round++) {
    const scene = randomScene(1 + (round % 5));
    spoilOneValue(scene, random);
    const { error } = await room.client.ask("room.load", { room: room.room, scene });
    const valid = isValid(JSON.parse(JSON.stringify(scene)));
    assert.ok(error || valid, `round ${round}: ${JSON.stringify(isValid.errors)}`);
    if (error) assert.match(error.message, /^scene: /);
    counts.loaded += !error;
    counts.caughtByBoth += !valid;
  }
  assert.ok(counts.loaded > 20 && counts.caughtByBoth > 150, JSON.stringify(counts));
});
