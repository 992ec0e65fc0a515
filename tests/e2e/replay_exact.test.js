// A replay's frames are, byte for byte, those that clients were sent.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { request } from "./support/client.js";
import { scratchFolder } from "./support/folder.js";
import { http } from "./support/http.js";
import { ROOT, runSinew } from "./support/server.js";
import {
  askExactly,
  assertReplaysAs,
  connectTapped,
  loadRigs,
  randomCall,
  randomStream,
  seeded,
} from "./support/takes.js";
import { bearer, connectWith, serveGuarded, TOKENS } from "./support/tokens.js";

const SEEDS = Number(process.env.SINEW_TAKE_SEEDS ?? 12);

async function openStudio(t) {
  const server = await serveGuarded(t, ["builtin:club", "--takes", scratchFolder(t)]);
  const director = await connectWith(server, TOKENS.admin);
  await loadRigs(director);
  return { server, director };
}

/** Clients of two roles that call at random, and now and then leave, restore the room or load a scene. */
async function gatherCast({ server, director }, room, random, withRobot) {
  const wires = [];
  const tokens = [TOKENS.admin, TOKENS.admin, TOKENS.play];
  const clients = await Promise.all(tokens.map((token) => connectTapped(server, token, wires)));
  for (const client of [...clients, ...clients]) await client.ask("stream.open", { room, ...randomStream(random) });
  await clients[0].call("stream.open", { room, format: "compact" });
  const succeeded = new Set();
  let state;
  async function act() {
    const [who, chance] = [Math.floor(random() * clients.length), random()];
    if (chance < 0.03 && who > 0) {
      clients[who].close();
      clients[who] = await connectTapped(server, tokens[who], wires);
    } else if (chance < 0.04) {
      ({ state } = await director.call("room.save", { room }));
    } else if (chance < 0.05 && state) {
      await director.ask("room.restore", { room, state });
    } else {
      const [method, params] = randomCall(random, withRobot);
      if (!(await askExactly(clients[who], method, { room, ...params })).error) succeeded.add(method);
    }
  }
  return { wires, clients, succeeded, act };
}

test("whenever a take starts, and whatever is called, a manual room replays exactly", async (t) => {
  const studio = await openStudio(t);
  const { director } = studio;
  const succeeded = new Set();
  for (let seed = 1; seed <= SEEDS; seed++) {
    const [random, room] = [seeded(seed), `room ${seed}`];
    await director.call("room.create", { room, clock: "manual", rate: seed % 3 === 0 ? 50 : 60 });
    const cast = await gatherCast(studio, room, random, seed % 2 === 0);
    const play = async (calls) => {
      for (let i = 0; i < calls; i++) {
        await cast.act();
        if (random() < 0.3) await director.call("room.step", { room, ticks: 1 + Math.floor(4 * random()) });
      }
    };
    const takes = [];
    for (let round = 0; round < 3; round++) {
      await play(100 * random());
      await director.call("record.start", { room });
      await play(60);
      takes.push(await director.call("record.stop", { room }));
    }
    await Promise.all(cast.clients.map((client) => client.call("client.describe")));
    for (const take of takes) {
      assert.ok((await assertReplaysAs(take, cast.wires, `seed ${seed}`)) >= take.ticks / 4, `seed ${seed}`);
      assert.ok(!readFileSync(take.path).includes("a secret key"), `seed ${seed}`);
    }
    for (const method of cast.succeeded) succeeded.add(method);
    for (const client of cast.clients) client.close();
    await director.call("room.remove", { room });
  }
  for (let draw = 0, random = seeded(1); draw < 1000; draw++) {
    const [method] = randomCall(random, true);
    assert.ok(succeeded.has(method), `no call of ${method} succeeded`);
  }
});

test("a live room replays exactly, through a flood, an upload and a scene of another rate", async (t) => {
  const studio = await openStudio(t);
  const [{ server, director }, room] = [studio, "live"];
  await director.call("room.create", { room, rate: 200 });
  await director.call("target.add", { room, target: "flooded" });
  const cast = await gatherCast(studio, room, seeded(99), true);
  const play = async (calls) => {
    for (let i = 0; i < calls; i++) await Promise.all([cast.act(), sleep(1)]);
  };
  await play(150);
  await director.call("record.start", { room });
  const flood = (_, x) => `${request("target.set", { room, target: "flooded", position: [x, 0, 0] })}\n`;
  director.socket.write(Array.from({ length: 3000 }, flood).join(""));
  await play(200);
  const body = readFileSync(`${ROOT}/build/forearm.glb`);
  const upload = await http(server, `/rigs/limb.glb?room=${room}`, {
    method: "PUT",
    body,
    headers: bearer(TOKENS.admin),
  });
  assert.ok(JSON.parse(upload.text).actor, upload.text);
  await director.ask("robot.stop", { room });
  await play(50);
  await director.ask("robot.stop", { room });
  await sleep(500);
  await director.call("room.load", { room, path: "builtin:props" });
  await play(100);
  const take = await director.call("record.stop", { room });
  await sleep(50);
  assert.ok((await assertReplaysAs(take, cast.wires)) > 100);
});

test("an arm that is in motion under its operator and controller replays exactly, with a stall", async (t) => {
  const { server, director } = await openStudio(t);
  const [room, wires] = ["cell", []];
  await director.call("room.create", { room, rate: 500 });
  await director.call("actor.add", { room, actor: "r", rig: "arm" });
  const arm = { solver: "arm", type: "arm", tip: "tool", target: "hand", feedback: true };
  await director.call("solver.add", { room, actor: "r", ...arm, timeout: 5, report_timeout: 5, max_lag: 3 });
  const controller = await connectTapped(server, TOKENS.admin, wires);
  const operator = await connectTapped(server, TOKENS.admin, wires);
  const { stream } = await controller.call("stream.open", { room, space: "joint", format: "json" });
  await operator.call("stream.open", { room, space: "joint" });
  const { joints } = await director.call("rig.describe", { rig: "arm" });
  let commanded = Object.fromEntries(joints.filter(({ leader }) => !leader).map(({ name }) => [name, 0.01]));
  const statuses = new Set();
  const drive = async (turns) => {
    for (let turn = 0; turn < turns; turn++) {
      await controller.call("joint.report", { room, actor: "r", stream, joints: commanded });
      const now = Date.now() / 1000;
      await operator.ask("target.set", {
        room,
        target: "hand",
        position: [0.3, 0.4, Math.sin(3 * now) / 5],
        sent: now,
      });
      const { r } = (controller.frames().at(-1) ?? (await controller.frame())).actors;
      commanded = { ...commanded, ...r.joints };
      statuses.add(r.status);
      await sleep(2);
    }
  };
  await drive(50);
  await director.call("record.start", { room });
  statuses.clear();
  await drive(100);
  assert.ok(statuses.has("tracking") || statuses.has("limited"), [...statuses].join());
  server.process.kill("SIGSTOP");
  await sleep(80);
  server.process.kill("SIGCONT");
  await drive(20);
  operator.close();
  await sleep(200);
  const take = await director.call("record.stop", { room });
  await sleep(50);
  assert.ok((await assertReplaysAs(take, wires)) > 100);
  assert.match((await runSinew(["replay", take.path, "--calls"])).stdout, /"room.overloaded".*"client.leave"/s);
});

test("a crowd replays exactly, and is as it would be with no take", async (t) => {
  const { server, director } = await openStudio(t);
  const wires = [];
  const viewer = await connectTapped(server, TOKENS.admin, wires);
  const hashes = [];
  for (const room of ["plain", "recorded"]) {
    await director.call("room.create", { room, clock: "manual" });
    await director.call("actor.spawn", {
      ...{ room, group: "g", rig: "figure", count: 2100, layers: [{ clip: "walk" }] },
      solvers: [{ solver: "tail", type: "spring", root: "tail1", tip: "tail6" }],
    });
    if (room === "recorded") await viewer.call("stream.open", { room, format: "compact" });
    await director.call("room.step", { room, ticks: 2 });
    if (room === "recorded") await director.call("record.start", { room });
    for (let tick = 0; tick < 3; tick++) await viewer.call("room.step", { room });
    hashes.push((await director.call("room.hash", { room })).hash);
  }
  assert.equal(hashes[0], hashes[1]);
  assert.equal(await assertReplaysAs(await director.call("record.stop", { room: "recorded" }), wires), 3);
});
