// The gaps between a room's frames while large models are uploaded to it. docs/performance.md gives the method.
import { execFile } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { promisify } from "node:util";
import { ROOT, startServer } from "../e2e/support/server.js";
import { connectTcp } from "../e2e/support/tcp.js";

const MIB = 200;
const UPLOADS = 3;

/** The mannequin, with its binary chunk lengthened by bytes of that value, as textures would lengthen it. */
function heavyModel(filler) {
  const model = readFileSync(join(ROOT, "build/mannequin.glb"));
  const heavy = Buffer.concat([model, Buffer.alloc((MIB << 20) - model.length, filler)]);
  const chunk = 20 + heavy.readUInt32LE(12);
  heavy.writeUInt32LE(heavy.length, 8);
  heavy.writeUInt32LE(heavy.length - chunk - 8, chunk);
  return heavy;
}

async function reportGaps(client, what, work) {
  const arrivals = [];
  const note = () => arrivals.push(performance.now());
  client.socket.on("data", note);
  await work();
  client.socket.off("data", note);
  const gaps = arrivals.slice(1).map((time, index) => time - arrivals[index]);
  gaps.sort((a, b) => a - b);
  const seconds = (arrivals.at(-1) - arrivals[0]) / 1000;
  const [median, longest] = [gaps[gaps.length >> 1], gaps.at(-1)].map((ms) => ms.toFixed(1));
  console.log(`${what}, ${seconds.toFixed(1)} s: gaps of ${median} ms, and at most ${longest} ms`);
}

const folder = mkdtempSync(join(tmpdir(), "sinew-"));
const paths = Array.from({ length: UPLOADS }, (_, index) => join(folder, `${index}.glb`));
for (const [index, path] of paths.entries()) writeFileSync(path, heavyModel(index));
const server = await startServer(["builtin:main"]);
try {
  const client = await connectTcp(server);
  await client.call("stream.open", {});
  await reportGaps(client, "Left alone", () => sleep(3000));
  await reportGaps(client, `${UPLOADS} uploads of ${MIB} MiB`, async () => {
    for (const path of paths) await promisify(execFile)("curl", ["-sSf", "-T", path, `${server.url}/rigs/`]);
  });
  console.log(`The room lost ${(await client.call("room.describe")).lost_time} s`);
} finally {
  rmSync(folder, { recursive: true });
  await server.stop();
}
