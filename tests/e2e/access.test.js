// Every method and route, through every door, with no token, a wrong one, each role, and a confined one.
import assert from "node:assert/strict";
import { once } from "node:events";
import { test } from "node:test";
import { request } from "./support/client.js";
import { http, postRpc } from "./support/http.js";
import { within } from "./support/inbox.js";
import { bridgeUrl, JOINT_STATE, RosClient } from "./support/ros.js";
import { connectTcp } from "./support/tcp.js";
import { bearer, connectWith, FORBIDDEN, ROLES, serveGuarded, TOKENS, UNAUTHORIZED, WRONG } from "./support/tokens.js";
import { connectWebSocket, UPGRADE_HEADERS } from "./support/websocket.js";

/** The least role of each method. A new method fails the test until it is here. */
const METHODS = {
  view: `rpc.discover server.describe cluster.describe server.watch server.unwatch client.authenticate client.describe client.stay
    stream.open stream.ack stream.set stream.move stream.close stream.describe stream.list rig.describe rig.list
    room.list room.describe room.watch room.unwatch room.enter room.leave room.scheduled room.stats
    actor.describe actor.list actor.pose actor.marks target.describe target.list
    solver.describe solver.list solver.errors`,
  play: `actor.add actor.set actor.remove actor.spawn actor.despawn actor.play actor.stop actor.steer actor.puppet
    actor.attach actor.detach bone.set bone.clear morph.set morph.clear solver.add solver.set solver.remove
    target.add target.set target.tween target.claim target.release target.remove target.clutch
    joint.set joint.move joint.report robot.stop robot.reset rig.solve`,
  control: `rig.load rig.define rig.remove room.create room.remove room.set room.save room.hash room.export
    room.step room.pause room.resume room.seek room.advance room.schedule room.unschedule
    record.start record.stop record.list record.describe record.fetch record.discard`,
  admin: "room.load room.restore",
};
const ROLE_OF = new Map(ROLES.flatMap((role) => METHODS[role].split(/\s+/).map((name) => [name, role])));

/** These change what all rooms share, so no confined token may call them. */
const FOR_ALL_ROOMS = ["rig.load", "rig.define", "rig.remove"];

const atLeast = (role, least) => ROLES.indexOf(role) >= ROLES.indexOf(least);

function streamDoor(connect) {
  return async (server, token) => {
    const client = await connect(server);
    // Not awaited: a call may follow its token at once.
    if (token !== undefined) client.notify("client.authenticate", { token });
    return async (method, params) => {
      client.send(request(method, params, 1));
      return JSON.parse(await client.response()).error;
    };
  };
}

/** Each gives a function that makes one call, and gives its error. */
const DOORS = {
  HTTP: async (server, token) => async (method, params) => {
    const { status, text } = await postRpc(server, request(method, params, 1), bearer(token));
    return status === 401 ? { code: UNAUTHORIZED, message: text } : JSON.parse(text).error;
  },
  TCP: streamDoor(connectTcp),
  WebSocket: streamDoor(connectWebSocket),
  "WebSocket with a header": async (server, token) => {
    const client = await connectWebSocket(server, bearer(token)).catch((refusal) => {
      assert.match(refusal.message, /^HTTP\/1.1 401 /);
    });
    return async (method, params) => (client ? (await client.ask(method, params)).error : { code: UNAUTHORIZED });
  },
};

async function discover(server) {
  const { methods } = await (await connectWith(server, TOKENS.view)).call("rpc.discover");
  return methods.map((method) => ({ ...method, takesRoom: method.params.some(({ name }) => name === "room") }));
}

/** A call that is let through fails at this parameter, and so changes nothing. */
function assertVerdict(error, allowed, label) {
  const codes = allowed ? [-32602, -32006] : [FORBIDDEN];
  assert.ok(codes.includes(error?.code), `${label}: ${JSON.stringify(error)}`);
}
const harmless = (more) => ({ "no such parameter": 1, ...more });

test("the table has every method, with the role that the server gives it", async (t) => {
  const methods = await discover(await serveGuarded(t));
  assert.deepEqual(new Map(methods.map((method) => [method.name, method["x-role"]])), ROLE_OF);
});

for (const [door, open] of Object.entries(DOORS)) {
  test(`every method over ${door}`, async (t) => {
    const server = await serveGuarded(t);
    const methods = await discover(server);
    for (const { name } of methods) {
      for (const token of [undefined, WRONG]) {
        const error = await (await open(server, token))(name, {});
        assert.equal(error?.code, UNAUTHORIZED, `${name} with ${token}`);
      }
    }
    for (const role of ROLES) {
      const call = await open(server, TOKENS[role]);
      for (const { name } of methods)
        assertVerdict(await call(name, harmless()), atLeast(role, ROLE_OF.get(name)), `${name} as ${role}`);
    }
    const call = await open(server, TOKENS.confined);
    for (const { name, params, takesRoom } of methods) {
      const allowed = !FOR_ALL_ROOMS.includes(name);
      assertVerdict(await call(name, harmless(takesRoom && { room: "plaza" })), allowed, `${name} in its room`);
      for (const room of takesRoom ? ["pose", "nowhere", "plaz", "Plaza"] : [])
        assertVerdict(await call(name, harmless({ room })), false, `${name} in ${room}`);
      if (params.some((param) => param.name === "room" && param.schema.default === "main"))
        assertVerdict(await call(name, harmless({ room: null })), false, `${name} in the room by default`);
    }
    assert.doesNotMatch(server.output.stderr, /SeCrEt/);
  });
}

test("a guest has the role and the rooms of the line for anyone, in every method", async (t) => {
  const server = await serveGuarded(t, [], { more: ["anyone play plaza"] });
  for (const open of [DOORS.HTTP, DOORS.TCP, DOORS.WebSocket]) {
    const call = await open(server);
    for (const { name, takesRoom } of await discover(server)) {
      const allowed = atLeast("play", ROLE_OF.get(name));
      assertVerdict(await call(name, harmless(takesRoom && { room: "plaza" })), allowed, name);
      if (takesRoom) assertVerdict(await call(name, harmless({ room: "pose" })), false, `${name} elsewhere`);
    }
  }
});

const CALLERS = { none: undefined, wrong: WRONG, ...TOKENS };
const PAGES = `/ /viewer.js /viewer.css /gallery.json /draco-worker.js /simplify-worker.js /embed /embed.js /embed.css
  /canvas /canvas.js /scene.schema.json /healthz`.split(/\s+/);
const BONE = JSON.stringify({ asset: { version: "2.0" }, scenes: [{ nodes: [0] }], nodes: [{ name: "bone" }] });

/** The status of a WebSocket handshake. */
async function handshake(server, path, token) {
  const client = await connectTcp(server);
  client.socket.removeAllListeners("data");
  const fields = Object.entries({ Host: server.host, ...UPGRADE_HEADERS, ...bearer(token) });
  client.socket.write(`GET ${path} HTTP/1.1\r\n${fields.map((field) => `${field.join(": ")}\r\n`).join("")}\r\n`);
  const [head] = await within(once(client.socket, "data"), path);
  client.close();
  return Number(String(head).split(" ")[1]);
}

test("every route", async (t) => {
  const server = await serveGuarded(t, ["--tls-self-signed"]);
  const admin = await connectWith(server, TOKENS.admin);
  const urlOf = async (room) => {
    const { actors } = await admin.call("actor.list", { room });
    return (await admin.call("rig.describe", { rig: actors[0].rig_hash })).url;
  };
  const get = (path, method) => async (token) => (await http(server, path, { method, headers: bearer(token) })).status;
  const send = (method, path, body) => async (token) =>
    (await http(server, path, { method, body, headers: bearer(token) })).status;
  const inQuery = (path) => (token) => handshake(server, token ? `${path}?token=${token}` : path);

  // biome-ignore format: a table
  const routes = [
    //                                                                          none wrong view play control admin confined
    ...[...PAGES, "/sinew.crt"].map((path) => [path, get(path),                 [200, 200, 200, 200, 200, 200, 200]]),
    ["a preflight", get("/rpc", "OPTIONS"),                                     [204, 204, 204, 204, 204, 204, 204]],
    ["/metrics", get("/metrics"),                                               [401, 401, 200, 200, 200, 200, 403]],
    ["no such path", get("/nothing"),                                           [401, 401, 404, 404, 404, 404, 404]],
    ["a model of the plaza", get(await urlOf("plaza")),                         [401, 401, 200, 200, 200, 200, 200]],
    ["its head", get(await urlOf("plaza"), "HEAD"),                             [401, 401, 200, 200, 200, 200, 200]],
    ["another room's model", get(await urlOf("morphs")),                        [401, 401, 200, 200, 200, 200, 404]],
    ["/rpc", send("POST", "/rpc", request("room.list", {}, 1)),                 [401, 401, 200, 200, 200, 200, 200]],
    ["an upload", send("PUT", "/rigs/a.gltf", BONE),                            [401, 401, 403, 403, 200, 200, 403]],
    ["one that is not shown", send("PUT", "/rigs/a.gltf?show=false", BONE),     [401, 401, 403, 403, 200, 200, 403]],
    ["one to the plaza", send("POST", "/rigs/a.gltf?room=plaza", BONE),         [401, 401, 403, 403, 200, 200, 200]],
    ["/ws", (token) => handshake(server, "/ws", token),                         [101, 401, 101, 101, 101, 101, 101]],
    ["/rosbridge", (token) => handshake(server, "/rosbridge", token),           [401, 401, 101, 101, 101, 101, 101]],
    ["/rosbridge by its URL", inQuery("/rosbridge"),                            [401, 401, 101, 101, 101, 101, 101]],
    ["no other URL", (token) => get(`/metrics?token=${token}`)(),               [401, 401, 401, 401, 401, 401, 401]],
  ];
  for (const [label, ask, expected] of routes) {
    const statuses = [];
    for (const token of Object.values(CALLERS)) statuses.push(await ask(token));
    assert.deepEqual(statuses, expected, label);
  }
  assert.equal((await http(server, "/metrics")).headers["www-authenticate"], 'Bearer realm="sinew"');
  assert.doesNotMatch(server.output.stderr, /SeCrEt/);
});

test("rosbridge has the role and the rooms of its token", async (t) => {
  const server = await serveGuarded(t);
  const bridge = (name) => new RosClient(bridgeUrl(server, `room=arm&token=${encodeURIComponent(TOKENS[name])}`));
  for (const role of ROLES) {
    const client = bridge(role);
    assert.ok((await (await client.subscribe("/joint_states", JOINT_STATE)).next()).name.length > 0);
    const drives = atLeast(role, "control");
    for (const service of ["/stop", "/reset"]) assert.equal((await client.service(service)).success, drives, role);
    await client.publish("/joint_goals", JOINT_STATE, { name: ["gripper"], position: [0] });
    const refusals = client.statuses.takeAll(({ msg }) => /role/.test(msg));
    assert.equal(refusals.length > 0, !drives, role);
    client.ros.close();
    await within(client.closed, "roslib to close");
  }
  const confined = bridge("confined");
  await confined.status(/the room "arm" is not open to this token/);
  await within(confined.closed, "the bridge to close");
});
