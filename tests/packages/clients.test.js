// The npm package and the wheel, each installed in a folder of its own.
import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { scratchFolder } from "../e2e/support/folder.js";
import { PATIENCE_MS } from "../e2e/support/inbox.js";
import { assertNear } from "../e2e/support/maths.js";
import { ROOT, serve } from "../e2e/support/server.js";
import { connectTcp } from "../e2e/support/tcp.js";
import { PLACES, setStage } from "./support/job.js";
import { packageFile, run, VERSION } from "./support/packages.js";

/** Runs a program that puts the target in each place and prints, as JSON, where the next frames have it followed. */
async function follow(t, command, args, cwd) {
  const server = await serve(t, ["builtin:club"]);
  const room = await setStage(await connectTcp(server));
  const address = `${server.host}:${server.port}`;
  const output = run(command, [...args, address, JSON.stringify(PLACES)], { cwd, timeout: PATIENCE_MS });
  assertNear((await room.matrices("a")).leftHand.slice(12, 15), PLACES.at(-1), 1e-4, "the hand");
  return JSON.parse(output);
}

const JOB_JS = `import { connect, readMatrix } from "sinew-client";
const client = await connect(process.argv[2]);
const stream = await client.openStream({ room: "lab", bones: ["leftHand"] });
const hands = [];
for (const position of JSON.parse(process.argv[3])) {
  await client.call("target.set", { room: "lab", target: "cup", position });
  const { tick } = await client.call("room.describe", { room: "lab" });
  const handOf = (frame) => readMatrix(frame.actors.get("a").data, 0, []).slice(12, 15);
  hands.push(await new Promise((done) => stream.on("frame", (frame) => frame.tick > tick && done(handOf(frame)))));
}
console.log(JSON.stringify(hands));
client.close();`;

const TYPED_JS = `import { connect } from "sinew-client";
const client = await connect();
await client.call("target.set", { target: "cup", position: [0, 1, 0] });
// @ts-expect-error
await client.call("target.set", { target: 1 });`;

test("the npm package moves a target and reads the frames that follow, and has its types and licence", async (t) => {
  const cwd = scratchFolder(t);
  writeFileSync(join(cwd, "package.json"), '{"type": "module"}');
  const file = packageFile(`sinew-client-${VERSION}.tgz`);
  run("npm", ["install", "--prefer-offline", "--no-audit", "--no-fund", "--ignore-scripts", file], { cwd });
  assert.match(readFileSync(join(cwd, "node_modules/sinew-client/LICENSE"), "utf8"), /^MIT License/);
  assert.match(readFileSync(join(cwd, "node_modules/sinew-client/README.md"), "utf8"), /^# sinew-client/);

  writeFileSync(join(cwd, "job.js"), JOB_JS);
  assertNear((await follow(t, "node", ["job.js"], cwd)).flat(), PLACES.flat(), 1e-4, "the hands");

  writeFileSync(join(cwd, "typed.ts"), TYPED_JS);
  const flags = ["--noEmit", "--strict", "--module", "nodenext", "--target", "es2022"];
  run(join(ROOT, "tests/node_modules/.bin/tsc"), [...flags, "typed.ts"], { cwd });
});

const JOB_PYTHON = `import json, sys
import sinew_client as sinew
with sinew.connect(sys.argv[1], room="lab") as client:
    stream = client.open_poses()
    seen = []
    for position in json.loads(sys.argv[2]):
        client.set_target("cup", position)
        tick = client.call("room.describe", room="lab")["tick"]
        frame = next(frame for frame in stream if frame.tick > tick)
        seen.append([frame.targets["cup"].position, frame.actors["a"].bones["leftUpperArm"].rotation])
    print(json.dumps(seen))`;

test("the wheel does the same", async (t) => {
  const cwd = scratchFolder(t);
  run(process.env.PACKAGING_PYTHON ?? "python3", ["-m", "venv", cwd]);
  const python = join(cwd, "bin/python");
  run(python, ["-m", "pip", "install", "--no-index", packageFile(`sinew_client-${VERSION}-py3-none-any.whl`)]);
  const shown = run(python, ["-I", "-m", "pip", "show", "--files", "sinew-client"]);
  for (const part of [/^License: MIT$/m, /dist-info\/(licenses\/)?LICENSE$/m, /sinew_client\/py\.typed$/m]) {
    assert.match(shown, part);
  }

  const [[firstCup, firstArm], [secondCup, secondArm]] = await follow(t, python, ["-I", "-c", JOB_PYTHON], cwd);
  assertNear([...firstCup, ...secondCup], PLACES.flat(), 1e-3, "the cups");
  assert.ok(Math.hypot(...firstArm.map((part, at) => part - secondArm[at])) > 0.05, "the arm stood still");
});
