// Kills a busy server at random moments. A twin that is never killed gets each call that was acknowledged.
import assert from "node:assert/strict";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { isDeepStrictEqual } from "node:util";
import { http } from "./support/http.js";
import { Kept } from "./support/kept.js";
import { serve } from "./support/server.js";
import { connectTcp } from "./support/tcp.js";

const KILLS = Number(process.env.SINEW_KILLS ?? 20);
const FOREARM = "builtin:forearm";
const WRITERS = ["x", "y", "z"];

function seeded(seed) {
  return (count) => {
    seed = (Math.imul(seed, 1664525) + 1013904223) >>> 0;
    return Math.floor((seed / 2 ** 32) * count);
  };
}

/** Each writer keeps to a room and rigs of its own, so the order between writers does not matter. */
function anyCall(writer, pick) {
  const [room, actor, target, solver, rig] = [writer, `a${pick(4)}`, `t${pick(3)}`, `s${pick(2)}`, writer + pick(3)];
  const position = [pick(9), pick(9), pick(9)];
  const add = ["actor.add", { room, actor, rig: "figure", position }];
  const nodes = [{ children: [1] }, { translation: position }];
  const calls = [
    add,
    add,
    ["actor.add", { room, actor, rig, data: "x".repeat(pick(2) * 300_000) }],
    ["actor.remove", { room, actor }],
    ["actor.play", { room, actor, clip: pick(3), layer: pick(2), speed: 1 + pick(3) }],
    ["actor.stop", { room, actor }],
    ["target.add", { room, target, position }],
    ["target.tween", { room, target, from: [0, 0, 0], to: position, duration: 1, start: 1 }],
    ["target.remove", { room, target: `t${1 + pick(2)}` }],
    ["solver.add", { room, actor, solver, type: "spring", root: "tail1", tip: `tail${2 + pick(4)}` }],
    ["solver.set", { room, actor, solver, stiffness: 1 + pick(99) }],
    ["solver.remove", { room, actor, solver }],
    ["room.schedule", { room, time: 1 + pick(9), method: "actor.stop", params: { actor } }],
    ["room.unschedule", { room }],
    ["room.set", { room, loop: 10 + pick(9), ground: { type: "plane", point: position } }],
    ["room.create", { room, clock: "manual", rate: 10 + pick(90) }],
    pick(4) === 0 ? ["room.remove", { room }] : add,
    ["rig.define", { rig, bones: [{ name: "a", translation: position }] }],
    ["rig.remove", { rig }],
    ["upload", { rig, body: JSON.stringify({ asset: { version: "2.0" }, nodes }) }],
  ];
  return calls[pick(calls.length)];
}

/** Gives whether it succeeded, and throws if no answer came. */
async function make(server, client, [method, params]) {
  if (method !== "upload") return !(await client.ask(method, params)).error;
  const { error } = await client.ask("rig.describe", { rig: params.rig });
  const put = () => http(server, `/rigs/${params.rig}.gltf?show=false`, { method: "PUT", body: params.body });
  return Boolean(error) && (await put()).status === 200;
}

async function makeUp(client, writer) {
  const { rigs } = await client.call("rig.list");
  const { result } = await client.ask("room.export", { room: writer });
  return { rigs: rigs.filter(({ rig }) => rig.startsWith(writer)), room: result };
}

/** Calls until the server dies. Gives the calls that were answered, with how, and the one that was not. */
async function write(server, client, writer, pick) {
  const answered = [];
  for (;;) {
    const call = anyCall(writer, pick);
    try {
      answered.push([call, await make(server, client, call)]);
    } catch {
      return { answered, open: call };
    }
  }
}

test(`${KILLS} kills at random moments lose no acknowledged change`, async (t) => {
  const twin = await serve(t, [FOREARM]);
  const twinClient = await connectTcp(twin);
  const kept = await new Kept(t).start(FOREARM);
  for (const client of [kept.client, twinClient]) {
    await client.call("rig.load", { rig: "figure", path: "builtin:mannequin" });
    for (const room of WRITERS) await client.call("room.create", { room, clock: "manual" });
  }
  const moment = seeded(1);
  const picks = WRITERS.map((_, i) => seeded(2 + i));
  const count = { acknowledged: 0, unanswered: 0 };

  for (let kill = 0; kill < KILLS; kill++) {
    const clients = await Promise.all(WRITERS.map(() => connectTcp(kept.server)));
    const writing = Promise.all(WRITERS.map((writer, i) => write(kept.server, clients[i], writer, picks[i])));
    await sleep(moment(80));
    await kept.kill();
    const histories = await writing;
    await kept.start(FOREARM);

    for (const [i, { answered, open }] of histories.entries()) {
      for (const [call, succeeded] of answered) {
        assert.equal(await make(twin, twinClient, call), succeeded, `${call[0]} before kill ${kill}`);
        count.acknowledged += succeeded;
      }
      const found = await makeUp(kept.client, WRITERS[i]);
      if (isDeepStrictEqual(found, await makeUp(twinClient, WRITERS[i]))) continue;
      // The call that had no answer may have been made, but only whole.
      await make(twin, twinClient, open);
      assert.deepEqual(found, await makeUp(twinClient, WRITERS[i]), `after kill ${kill}`);
      count.unanswered++;
    }
  }
  assert.ok(count.acknowledged > 0);
  t.diagnostic(`${count.acknowledged} acknowledged changes, and ${count.unanswered} that were made with no answer`);
});
