// rpc.discover: is it OpenRPC, and does the server keep to what it says there?
import assert from "node:assert/strict";
import { test } from "node:test";
import metaSchema from "@open-rpc/meta-schema";
import Ajv from "ajv";
import { avatar, writeFiles } from "./support/avatar.js";
import { scratchFolder } from "./support/folder.js";
import { addPerformer, openRoom } from "./support/room.js";

/** OpenRPC's meta-schema refers to a copy of JSON Schema's draft 7 on the web. Ajv has the original built in. */
function openRpcSchema() {
  const text = JSON.stringify({ ...metaSchema.openrpcDocument, $schema: undefined })
    .replace(/"\$ref":"https:[^"]*\$ref"/g, '"type":"string"')
    .replace(/"\$ref":"https:[^"]*"/g, '"$ref":"http://json-schema.org/draft-07/schema"');
  return JSON.parse(text);
}

/** Every `[path, schema]` of a parameter, nested ones included. */
function* walk(path, schema) {
  yield [path, schema];
  for (const [name, member] of Object.entries((schema.items ?? schema).properties ?? {})) {
    yield* walk(`${path}.${name}`, member);
  }
}

const defaultsOf = (entries) =>
  Object.fromEntries(
    entries.filter(([, schema]) => "default" in schema).map(([name, schema]) => [name, schema.default]),
  );

async function discover(t, settings) {
  const room = await openRoom(t, settings);
  return [room, await room.client.call("rpc.discover")];
}

test("the document is valid OpenRPC, with each parameter described and each default within its schema", async (t) => {
  const [, document] = await discover(t);
  const ajv = new Ajv({ strict: false, validateFormats: false });
  assert.ok(ajv.validate(openRpcSchema(), document), ajv.errorsText());

  const names = document.methods.map(({ name }) => name);
  assert.equal(new Set(names).size, names.length);
  const schemas = Object.entries(document["x-solvers"]).flatMap(([type, schema]) => [...walk(type, schema)]);
  for (const { name, params } of document.methods) {
    const required = params.map((param) => param.required);
    assert.deepEqual(required, [...required].sort().reverse(), `${name}: required parameters must come first`);
    schemas.push(...params.flatMap((param) => [...walk(`${name} ${param.name}`, param.schema)]));
  }
  assert.ok(schemas.length > 100);
  for (const [path, schema] of schemas) {
    assert.ok(schema.description, `${path} has no description`);
    assert.ok(ajv.validateSchema(schema), `${path}: ${ajv.errorsText()}`);
    if ("default" in schema) assert.ok(ajv.validate(schema, schema.default), `${path}: ${ajv.errorsText()}`);
  }
});

test("every method that is listed exists, takes its own defaults, and misses what it requires", async (t) => {
  const [room, { methods }] = await discover(t, { args: ["--takes", scratchFolder(t)] });
  for (const { name, params } of methods) {
    const defaults = defaultsOf(params.map((param) => [param.name, param.schema]));
    const { error } = await room.client.ask(name, "room" in defaults ? { ...defaults, room: room.room } : defaults);
    const required = params.find((param) => param.required);
    if (required) assert.match(error.message, new RegExp(`"${required.name}" is missing`), name);
    else if (name.startsWith("robot.")) assert.match(error.message, /has no robot/);
    else if (name === "room.load") assert.match(error.message, /either "path" or "scene"/);
    else if (name === "actor.despawn") assert.match(error.message, /either "group" or "actors"/);
    else assert.equal(error, undefined, name);
  }
});

test("a solver that is given no more than it requires has the defaults that are listed", async (t) => {
  const [room, { "x-solvers": types }] = await discover(t, {
    args: ["--assets", writeFiles(t, { "avatar.vrm": avatar() })],
  });
  await addPerformer(room, "a");
  await room.client.call("rig.load", { rig: "arm", path: "builtin:arm" });
  await room.call("actor.add", { actor: "robot", rig: "arm" });
  await room.client.call("rig.load", { rig: "avatar", path: "avatar.vrm" });
  await room.call("actor.add", { actor: "avatar", rig: "avatar", rig_solvers: false });
  const least = {
    two_bone: { tip: "leftFoot", target: "t" },
    ccd: { root: "spine", tip: "head", target: "t" },
    fabrik: { root: "spine", tip: "head", target: "t" },
    full_body: { effectors: [{ bone: "leftHand", target: "t" }] },
    aim_offset: { poses: [3, 4, 5, 6, 7, 8, 9, 10, 11], root: "spine" },
    spring: { root: "tail1" },
    twist: { source: "leftHand", bones: [{ bone: "leftLowerArmTwist" }] },
    lean: {},
    look_at: { target: "t" },
    foot_placement: {},
    vrm_eyes: { actor: "avatar" },
    vrm_expressions: { actor: "avatar" },
    vrm_constraints: { actor: "avatar" },
    vrm_springs: { actor: "avatar" },
    arm: { actor: "robot", tip: "tool", target: "hand" },
  };
  assert.deepEqual(Object.keys(least), Object.keys(types));
  for (const [type, params] of Object.entries(least)) {
    const defaults = defaultsOf(Object.entries(types[type].properties));
    const added = await room.call("solver.add", { actor: "a", solver: type, type, ...params });
    assert.deepEqual({ ...added, ...defaults }, added);
    assert.deepEqual(await room.call("solver.set", { actor: params.actor ?? "a", solver: type, ...defaults }), added);
  }
});

test("what a parameter needs is beside it, and a solver's report comes without a pose", async (t) => {
  const [room, { methods, "x-solvers": types }] = await discover(t);
  const paramsOf = ({ params }) => ({
    properties: Object.fromEntries(params.map(({ name, schema }) => [name, schema])),
  });
  const objects = [...Object.values(types), ...methods.map(paramsOf)].flatMap((schema) => [...walk("", schema)]);
  let count = 0;
  for (const [path, schema] of objects) {
    const { properties = {} } = schema.items ?? schema;
    for (const need of Object.values(properties).flatMap((member) => member["x-needs"]?.split(" ") ?? [])) {
      const [key, choices] = need.replace(/^!/, "").split("=");
      assert.ok(properties[key], `${path} needs ${key}, which is not there`);
      for (const choice of choices?.split("|") ?? []) assert.ok(properties[key].enum.includes(choice), need);
      count++;
    }
  }
  assert.ok(count > 10);

  await addPerformer(room, "a");
  await room.call("solver.add", { actor: "a", solver: "hand", type: "two_bone", tip: "leftHand", target: "t" });
  const { tick, time, solvers } = await room.call("actor.pose", { actor: "a" });
  assert.deepEqual(await room.call("actor.pose", { actor: "a", solvers_only: true }), { tick, time, solvers });
});
