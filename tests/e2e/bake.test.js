// `sinew bake` as a command: its range, its robots, its output and its refusals.
import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { readdirSync, readFileSync, readlinkSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { bake, liveRoom, playGlb, rowsOf, writeScratch } from "./support/baked.js";
import { scratchFolder } from "./support/folder.js";
import { assertNear } from "./support/maths.js";
import { eventually } from "./support/room.js";
import { runSinew, SINEW } from "./support/server.js";

const jointsOf = (path) => rowsOf(path, "time", ",");

function figureScene(t, actor, rest) {
  const rigs = [{ rig: "figure", path: "builtin:mannequin" }];
  return writeScratch(t, "scene.json", {
    version: 1,
    rigs,
    actors: [{ actor: "a", rig: "figure", ...actor }],
    ...rest,
  });
}

function robotScene(t, calls) {
  const solvers = [{ solver: "arm", type: "arm", tip: "tool", target: "hand" }];
  const actors = [{ actor: "robot", rig: "arm", solvers }];
  return writeScratch(t, "scene.json", {
    version: 1,
    rate: 100,
    rigs: [{ rig: "arm", path: "builtin:arm" }],
    actors,
    calls,
  });
}

test("the range is by default the loop, or else the clip, the calls and the tweens", async (t) => {
  const lengthOf = async (scene, ...args) => (await playGlb(await bake(t, [scene, ...args], "out.glb"))).clip.duration;
  const layers = [{ clip: "walk" }];
  const walk = await lengthOf(figureScene(t, { layers }));
  const call = (time, method, params) => ({ calls: [{ time, method, params: { actor: "a", ...params } }] });
  const tween = { to: [1, 0, 0], duration: 2, yoyo: true };
  const cases = [
    [figureScene(t, { layers }, { loop: 3, paused: true }), 3],
    [figureScene(t, { layers }, { loop: 3, time: 1 }), 2],
    [figureScene(t, { layers: [{ clip: "walk", speed: 0.5 }] }), 2 * walk],
    [figureScene(t, { layers }, call(2, "actor.stop")), 3],
    [figureScene(t, {}, call(2, "actor.play", { clip: "walk", speed: 0.25 })), 2 + 4 * walk],
    [figureScene(t, { layers }, { targets: [{ target: "ball", tween }] }), 4],
    [figureScene(t, {}), 10],
  ];
  assert.ok(walk > 0.5 && walk < 2);
  for (const [scene, seconds] of cases)
    assertNear([await lengthOf(scene)], [seconds], 1e-5, readFileSync(scene, "utf8"));
});

test("a scene's loop does not start again in the last frame, but does in a longer range", async (t) => {
  const calls = [{ time: 0, method: "actor.set", params: { actor: "a", position: [0, 0, 0], teleport: true } }];
  const scene = figureScene(t, { velocity: [1, 0, 0] }, { loop: 2, calls });
  const round = await playGlb(await bake(t, [scene], "round.glb"));
  assertNear([round.positionsAt(2)[0].x], [2], 1e-5, "the end of the round");
  const longer = await playGlb(await bake(t, [scene, "--to", "3"], "longer.glb"));
  assertNear([longer.positionsAt(3)[0].x], [1], 0.02, "the next round");
});

test("frames that are far apart show what close ones do", async (t) => {
  const args = [figureScene(t, { layers: [{ clip: "walk" }] }), "--to", "20", "--fps"];
  const sparse = rowsOf(await bake(t, [...args, "0.05"], "sparse.bvh"), "Frame Time:", " ");
  const dense = rowsOf(await bake(t, [...args, "10"], "dense.bvh"), "Frame Time:", " ");
  assert.equal(sparse.length, 2);
  assertNear(sparse[1].slice(0, 12), dense[200].slice(0, 12), 1e-4, "the root and the hips");
});

test("a robot's CSV has the joints of a live room, whose timed calls need no claim", async (t) => {
  const scene = robotScene(t, [
    { time: 0.2, method: "target.set", params: { target: "hand", position: [0.3, 0.3, 0.2] } },
    { time: 1, method: "joint.move", params: { actor: "robot", joints: { gripper: 0.02 } } },
  ]);
  const baked = await bake(t, [scene, "--from", "0.5", "--to", "3", "--fps", "2"], "out.csv");
  const names = readFileSync(baked, "utf8").split("\n")[0].split(",").slice(1);
  const rows = jointsOf(baked);
  assert.deepEqual(
    rows.map(([time]) => time),
    [0, 0.5, 1, 1.5, 2, 2.5],
  );
  const room = await liveRoom(t, scene);
  for (const [, ...values] of rows) {
    await room.step(50);
    const { joints } = await room.call("actor.pose", { actor: "robot", space: "joint" });
    assert.deepEqual(
      values,
      names.map((name) => joints[name]),
    );
  }
  assertNear((await room.matrices("robot", "world")).tool.slice(12, 15), [0.3, 0.3, 0.2], 1e-3, "the tool");
  assertNear([rows.at(-1)[1 + names.indexOf("gripper")]], [0.02], 1e-6, "the gripper");
});

test("a robot's loop is closed only within its limits", async (t) => {
  const rows = jointsOf(await bake(t, ["builtin:arm", "--loop", "--fps", "50"], "out.csv"));
  assert.deepEqual(rows.at(-1).slice(1), rows[0].slice(1));
  const sweep = robotScene(t, [
    { time: 0, method: "joint.move", params: { actor: "robot", joints: { shoulder_pan: 2.5 } } },
  ]);
  const { status, stderr } = await runSinew(["bake", sweep, "--to", "3", "--loop", "-o", "-", "--format", "csv"]);
  assert.equal(status, 1);
  assert.match(stderr, /cannot be closed within the limits of joint "shoulder_pan"/);
});

test("joints' names stay text in CSV", async (t) => {
  const names = ["a,b", "say &quot;hi&quot;", "=1+1", "Schulter ü"];
  const joint = (name, i) =>
    `<link name="l${i + 1}"/><joint name="${name}" type="continuous"><parent link="l${i}"/><child link="l${i + 1}"/></joint>`;
  const urdf = writeScratch(t, "robot.urdf", `<robot name="r"><link name="l0"/>${names.map(joint).join("")}</robot>`);
  const { stdout } = await runSinew(["bake", urdf, "--to", "1", "--format", "csv", "-o", "-"]);
  assert.equal(stdout.split("\n")[0], `time,"a,b","say ""hi""",'=1+1,Schulter ü`);
});

test("a refusal names its cause, and leaves the folder as it was", async (t) => {
  const cwd = scratchFolder(t);
  writeFileSync(join(cwd, "out.glb"), "old");
  const leaving = figureScene(t, {}, { calls: [{ time: 1, method: "actor.remove", params: { actor: "a" } }] });
  const out = ["-o", "out.glb"];
  const cases = [
    [["builtin:main"], 2, /needs a file to write/],
    [out, 2, /bake needs/],
    [["builtin:main", "-o", "out.fbx"], 2, /give --format/],
    [["builtin:main", "-o", "-"], 2, /give --format/],
    [["builtin:main", ...out, "--format", "fbx"], 2, /--format must be/],
    [["builtin:main", ...out, "--fps", "0"], 2, /--fps must be a number from/],
    [["builtin:main", ...out, "--fps", "29,97"], 2, /not "29,97"/],
    [["builtin:main", ...out, "--to", "nan"], 2, /--to must be a number/],
    [["builtin:main", ...out, "--from", "2", "--to", "1"], 2, /--to must be later/],
    [["builtin:main", "-o", "out.bvh", "--name", "x"], 2, /only for a GLB/],
    [["builtin:main", "builtin:tail", ...out], 2, /must be the only file/],
    [["builtin:tail", ...out], 1, /--actor; the scene has "walker", "idler", "rod"/],
    [["builtin:tail", ...out, "--actor", "x"], 1, /no actor is called "x".*"walker"/],
    [["builtin:main", "-o", "out.csv"], 1, /is no robot/],
    [["builtin:main", ...out, "--to", "1e6"], 1, /the limit for this rig/],
    [["missing.glb", ...out], 1, /missing.glb: no such file/],
    [["builtin:main", "-o", "no/folder.glb"], 1, /cannot write no\/folder.glb/],
    [["builtin:main", "-o", ".", "--format", "glb"], 1, /cannot write \./],
    [[leaving, ...out], 1, /"a" is removed at 1 s/],
  ];
  for (const [args, wanted, message] of cases) {
    const { status, stdout, stderr } = await runSinew(["bake", ...args], { cwd });
    assert.deepEqual([status, stdout], [wanted, ""], `${args}: ${stderr}`);
    assert.match(stderr, message);
    assert.deepEqual(readdirSync(cwd), ["out.glb"]);
    assert.equal(readFileSync(join(cwd, "out.glb"), "utf8"), "old");
  }
});

test("an input is only replaced on request, by whatever name", async (t) => {
  const model = await bake(t, ["builtin:mannequin"], "model.glb");
  const before = readFileSync(model);
  const link = join(scratchFolder(t), "LINK.GLB");
  symlinkSync(model, link);
  const scene = figureScene(t, {}, { rigs: [{ rig: "figure", path: model }] });
  for (const input of [model, scene]) {
    const { status, stderr } = await runSinew(["bake", input, "-o", link]);
    assert.equal(status, 1);
    assert.match(stderr, /is also an input.*--overwrite-input/);
  }
  assert.ok(readFileSync(model).equals(before));
  assert.equal((await runSinew(["bake", model, "-o", link, "--overwrite-input"])).status, 0);
  assert.ok(readFileSync(model).length > before.length);
  assert.equal(readlinkSync(link), model);
});

test("standard output gets the same bytes as a file, and a pipe gets no progress bar", async (t) => {
  const args = ["builtin:main", "--to", "1"];
  const piped = execFileSync(SINEW, ["bake", ...args, "-o", "-", "--format", "glb"], { maxBuffer: 1 << 26 });
  assert.ok(piped.equals(readFileSync(await bake(t, args, "out.glb"))));
  assert.equal((await runSinew(["bake", ...args, "-o", "-", "--format", "bvh"])).stderr, "");
});

test("a terminal gets a progress bar", (t) => {
  const env = { ...process.env, SINEW, OUT: join(scratchFolder(t), "out.bvh") };
  const shown = execFileSync("script", ["-qec", '"$SINEW" bake builtin:main --to 2 -o "$OUT"', "/dev/null"], { env });
  assert.match(`${shown}`, /\[#{20} {20}\] {2}50%\r.*baked 121 frames/s);
});

test("an interrupted bake leaves no file", async (t) => {
  const cwd = scratchFolder(t);
  const child = spawn(SINEW, ["bake", "builtin:main", "--to", "1e6", "--fps", "0.01", "-o", "out.bvh"], { cwd });
  t.after(() => child.kill("SIGKILL"));
  await eventually(() => readdirSync(cwd).length > 0, "the temporary file");
  child.kill("SIGINT");
  assert.deepEqual(await once(child, "close"), [null, "SIGINT"]);
  assert.deepEqual(readdirSync(cwd), []);
});
