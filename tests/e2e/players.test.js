// What the role play may change, and what a confined token can know of.
import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { scratchFolder } from "./support/folder.js";
import { http } from "./support/http.js";
import { eventually } from "./support/room.js";
import { runSinew } from "./support/server.js";
import { bearer, connectWith, FORBIDDEN, serveGuarded, TOKENS } from "./support/tokens.js";

const room = "stage";
const reach = { solver: "reach", type: "two_bone", tip: "leftHand" };
const arm = { solver: "arm", type: "arm", tip: "tool" };

/** A figure, a robot and a prop, and their targets, all with names that start so. */
async function furnish(client, prefix, more) {
  for (const [name, rig] of Object.entries({ figure: "mannequin", robot: "arm", prop: "mannequin" }))
    await client.call("actor.add", { room, actor: `${prefix} ${name}`, rig, ...more });
  await client.call("solver.add", { room, actor: `${prefix} figure`, ...reach, target: `${prefix} hand` });
  await client.call("solver.add", { room, actor: `${prefix} robot`, ...arm, target: `${prefix} tool` });
  await client.call("target.add", { room, target: `${prefix} mark` });
}

/** A well-formed call of every method that the role play has, on the things of that prefix. */
function callsOn(prefix) {
  const [actor, robot, prop] = ["figure", "robot", "prop"].map((name) => ({ actor: `${prefix} ${name}` }));
  const target = { target: `${prefix} hand` };
  const joints = { joints: { gripper: 0 } };
  return [
    ["actor.set", { ...actor, scale: 2 }],
    ["actor.play", { ...actor, clip: 0 }],
    ["actor.stop", actor],
    ["actor.steer", { ...actor, velocity: [1, 0, 0] }],
    ["bone.set", { ...actor, bone: "head", translation: [0, 1, 0] }],
    ["bone.clear", actor],
    ["morph.set", { ...actor, morphs: {} }],
    ["morph.clear", actor],
    ["actor.attach", { ...prop, frame: actor }],
    ["actor.detach", prop],
    ["actor.puppet", actor],
    ["solver.add", { ...actor, solver: "second", type: "lean" }],
    ["solver.set", { ...actor, solver: "reach", weight: 0.5 }],
    ["target.set", { ...target, position: [0, 1, 0] }],
    ["target.tween", { ...target, to: [0, 2, 0], duration: 1 }],
    ["target.claim", target],
    ["target.clutch", { ...target, engaged: true, position: [0, 0, 0] }],
    ["target.release", target],
    ["target.remove", { target: `${prefix} mark` }],
    ["solver.remove", { ...actor, solver: "reach" }],
    ["joint.set", { ...robot, ...joints }],
    ["joint.move", { ...robot, ...joints }],
    ["joint.report", { ...robot, ...joints }],
    ["target.set", { target: `${prefix} tool`, position: [0.3, 0.3, 0] }],
    ["robot.stop", robot],
    ["robot.reset", robot],
    ["actor.despawn", { actors: [prop.actor] }],
    ["actor.remove", actor],
  ];
}

async function openStage(t, args) {
  const server = await serveGuarded(t, args);
  const [admin, player, rival] = await Promise.all(
    ["admin", "play", "play"].map((name) => connectWith(server, TOKENS[name])),
  );
  await admin.call("room.create", { room, clock: "manual" });
  await admin.call("rig.load", { rig: "arm", path: "builtin:arm" });
  await furnish(admin, "shared");
  const hash = async () => (await admin.call("room.hash", { room })).hash;
  const refuse = async (client, method, params, cause = /./) => {
    const before = await hash();
    const { code, message } = await client.refusal(method, { room, ...params });
    assert.equal(code, FORBIDDEN, `${method}: ${message}`);
    assert.match(message, cause);
    assert.equal(await hash(), before, method);
  };
  return { server, admin, player, rival, hash, refuse };
}

test("a player changes its own things by every method, and nothing that is shared or another's", async (t) => {
  const { admin, player, rival, refuse } = await openStage(t);
  const { methods } = await admin.call("rpc.discover");
  const ofPlay = methods.filter((method) => method["x-role"] === "play" && method["x-scope"] === "room");
  const tried = [...callsOn("").map(([name]) => name), "actor.add", "actor.spawn", "target.add"];
  assert.deepEqual(new Set(tried), new Set(ofPlay.map(({ name }) => name)));

  await refuse(player, "robot.stop", {}, /is shared/);
  await furnish(player, "own", { owned: true });
  await furnish(rival, "other", { owned: true });
  for (const [method, params] of [...callsOn("shared"), ...callsOn("other")]) await refuse(player, method, params);
  await refuse(player, "actor.add", { actor: "new", rig: "mannequin" }, /"owned": true/);
  await refuse(player, "actor.spawn", { group: "new", count: 1, like: "shared figure" }, /"owned": true/);
  for (const [method, params] of callsOn("own")) await player.call(method, { room, ...params });

  await player.call("robot.stop", { room });
  const { actors } = await admin.call("actor.list", { room });
  assert.deepEqual(
    actors.filter(({ robot }) => robot?.stopped).map(({ actor }) => actor),
    ["own robot"],
  );
  await admin.call("robot.stop", { room, actor: "other robot" });
});

test("a player gets no hold on what is shared by way of targets", async (t) => {
  const { admin, player, refuse } = await openStage(t);
  await admin.call("target.add", { room, target: "hero/sword" });
  await furnish(player, "own", { owned: true });
  const [figure, robot] = [{ actor: "own figure" }, { actor: "own robot" }];
  await player.call("solver.add", { room, ...figure, ...reach, solver: "follows", target: "shared mark" });
  await refuse(player, "target.set", { target: "shared mark", position: [0, 0, 0] });
  await refuse(player, "solver.add", { ...figure, ...reach, solver: "brief", target: "shared mark", temporary: true });
  await refuse(player, "solver.set", { ...robot, solver: "arm", target: "shared mark" });
  await refuse(player, "actor.add", { actor: "hero", rig: "mannequin", owned: true }, /hero\/sword/);

  // It may have taken a name in the hope that something would follow it.
  await player.call("target.add", { room, target: "shared figure.gaze" });
  await refuse(admin, "solver.set", { actor: "shared robot", solver: "arm", target: "own mark" }, /only the actors of/);
  await refuse(admin, "actor.puppet", { actor: "shared figure" }, /only the actors of/);
  await refuse(admin, "actor.spawn", { group: "copy", count: 1, like: "own figure" }, /only the actors of/);
});

test("a player has a share of the room, comes back to it by its key, and leaves nothing behind", async (t) => {
  const { server, admin, player, hash } = await openStage(t, ["--max-player-actors", "5", "--max-player-targets", "4"]);
  const before = await hash();
  await player.call("room.enter", { room, name: "A", key: "k", grace: 0 });
  await furnish(player, "own", { owned: true });
  const crowd = { room, group: "crowd", rig: "mannequin", owned: true };
  assert.match((await player.refusal("actor.spawn", { ...crowd, count: 3 })).message, /--max-player-actors/);
  await player.call("actor.spawn", { ...crowd, count: 2 });
  assert.match((await player.refusal("actor.puppet", { room, actor: "own figure" })).message, /--max-player-targets/);

  const again = await connectWith(server, TOKENS.play);
  await again.call("room.enter", { room, name: "A", key: "k", grace: 0 });
  await again.call("target.set", { room, target: "own hand", position: [0, 1, 0] });
  assert.equal((await admin.call("target.describe", { room, target: "own mark" })).owner, again.id);
  player.close();
  again.close();
  await eventually(async () => (await hash()) === before, "the room to be as it was");
});

test("a restore leaves owned things with their owners, and gives the restorer those that have none", async (t) => {
  const { admin, player, rival, hash } = await openStage(t);
  await furnish(player, "own", { owned: true });
  await furnish(rival, "other", { owned: true });
  const saved = await hash();
  const { state } = await admin.call("room.save", { room });
  rival.close();
  await eventually(async () => (await hash()) !== saved, "the rival to leave");
  await admin.call("room.restore", { room, state });
  const { actors, targets } = await admin.call("room.describe", { room });
  const owners = { shared: null, own: player.id, other: admin.id };
  for (const { actor, target, owner } of [...actors, ...targets])
    assert.equal(owner, owners[(actor ?? target).split(" ")[0]]);
  assert.equal(await hash(), saved);
});

const model = (name) => JSON.stringify({ asset: { version: "2.0" }, scenes: [{ nodes: [0] }], nodes: [{ name }] });

test("a confined token hears of no other room, and knows no rig or file of one", async (t) => {
  const assets = scratchFolder(t);
  writeFileSync(join(assets, "theirs.gltf"), model("file"));
  writeFileSync(join(assets, "theirs.json"), "{}");
  const server = await serveGuarded(t, ["--assets", assets]);
  const [admin, confined] = [await connectWith(server, TOKENS.admin), await connectWith(server, TOKENS.confined)];
  const upload = async (token, name, into) => {
    const options = { method: "PUT", body: model(name), headers: bearer(token) };
    return JSON.parse((await http(server, `/rigs/${name}.gltf?room=${into}`, options)).text);
  };
  assert.deepEqual(
    (await confined.call("server.watch")).rooms.map((each) => each.room),
    ["plaza"],
  );
  await admin.call("room.create", { room: "private" });
  const theirs = await upload(TOKENS.admin, "secret", "private");
  const own = await upload(TOKENS.confined, "mine", "plaza");

  const listed = (await confined.call("rig.list")).rigs.map(({ rig }) => rig);
  assert.ok(listed.includes("mine") && !listed.includes("secret") && !listed.includes("face"), `${listed}`);
  const statusOf = async ({ url }) => (await http(server, url, { headers: bearer(TOKENS.confined) })).status;
  assert.deepEqual([await statusOf(own), await statusOf(theirs)], [200, 404]);

  const here = { room: "plaza" };
  const { state } = await admin.call("room.save", { room: "private" });
  const missing = (await confined.refusal("rig.describe", { rig: "absent" })).message;
  assert.equal(
    (await confined.refusal("rig.describe", { rig: "secret" })).message,
    missing.replace("absent", "secret"),
  );
  const attempts = [theirs.rig, theirs.hash].flatMap((rig) => [
    ["rig.describe", { rig }],
    ["rig.solve", { rig, tip: 0, position: [0, 0, 0] }],
    ["actor.add", { ...here, actor: "a", rig }],
    ["actor.spawn", { ...here, group: "a", count: 1, rig }],
    ["actor.play", { ...here, actor: own.actor, clip: 0, from: rig }],
    ["room.schedule", { ...here, time: 1e6, method: "actor.add", params: { actor: "a", rig } }],
    ["room.set", { ...here, ground: { type: "mesh", rig } }],
  ]);
  attempts.push(
    ["room.restore", { ...here, state }],
    ["room.load", { ...here, scene: await admin.call("room.export", { room: "private" }) }],
    ["room.load", { ...here, path: "theirs.json" }],
    ["room.load", { ...here, scene: { version: 1, rigs: [{ rig: "a", path: "theirs.gltf" }] } }],
    ["room.set", { ...here, ground: { type: "mesh", path: "theirs.gltf" } }],
  );
  for (const [method, params] of attempts)
    assert.match(
      (await confined.refusal(method, params)).message,
      /no rig is called|load it first|not have it|outside the asset/,
      method,
    );

  const face = await admin.call("rig.describe", { rig: "face" });
  await confined.call("room.load", { ...here, scene: { version: 1, rigs: [{ rig: "face", path: "builtin:club" }] } });
  assert.equal((await admin.call("rig.describe", { rig: "face" })).hash, face.hash);
  await admin.call("room.remove", { room: "private" });
  await confined.call("room.list");
  assert.deepEqual(new Set(confined.notifications("server.changed").map(({ name }) => name)), new Set(["plaza"]));
});

test("a confined token reaches no take of another room, and a player's take replays exactly", async (t) => {
  const { admin, server, player, refuse } = await openStage(t, ["--takes", scratchFolder(t)]);
  await furnish(player, "own", { owned: true });
  await admin.call("record.start", { room });
  await refuse(player, "target.set", { target: "shared hand", position: [0, 0, 0] });
  await player.call("target.add", { room, target: "later" });
  await player.call("target.set", { room, target: "own hand", position: [0, 1, 0] });
  await admin.call("room.step", { room, ticks: 3 });
  player.close();
  await eventually(async () => (await admin.ask("target.describe", { room, target: "later" })).error, "it to leave");
  await admin.call("room.step", { room, ticks: 3 });
  const { take, path } = await admin.call("record.stop", { room });
  assert.equal(JSON.parse((await runSinew(["replay", path, "--check"])).stdout).exact, true);

  const confined = await connectWith(server, TOKENS.confined);
  assert.equal((await confined.refusal("record.list")).code, FORBIDDEN);
  assert.deepEqual((await confined.call("record.list", { room: "plaza" })).takes, []);
  for (const method of ["record.describe", "record.fetch", "record.discard"]) {
    for (const named of [undefined, room, "plaza"]) await confined.refusal(method, { take, room: named });
  }
  await admin.call("record.describe", { take });
});
