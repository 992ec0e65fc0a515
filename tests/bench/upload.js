// The gaps between a room's frames while large models are uploaded to it. docs/performance.md gives the method.
import { execFile } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, truncateSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { promisify } from "node:util";
import { ROOT, startServer } from "../e2e/support/server.js";
import { connectTcp } from "../e2e/support/tcp.js";

const MIB = 200;
const UPLOADS = 3;

/** The mannequin, with its binary chunk lengthened as textures would. No large buffer is left to be collected. */
function writeHeavyModel(path, size) {
  const model = readFileSync(join(ROOT, "build/mannequin.glb"));
  const chunk = 20 + model.readUInt32LE(12);
  model.writeUInt32LE(size, 8);
  model.writeUInt32LE(size - chunk - 8, chunk);
  writeFileSync(path, model);
  truncateSync(path, size);
}

async function timeGaps(client, work) {
  const arrivals = [];
  const note = () => arrivals.push(performance.now());
  client.socket.on("data", note);
  await work();
  client.socket.off("data", note);
  const gaps = arrivals.slice(1).map((time, index) => time - arrivals[index]);
  gaps.sort((a, b) => a - b);
  return { median: gaps[gaps.length >> 1], longest: gaps.at(-1) };
}

const folder = mkdtempSync(join(tmpdir(), "sinew-"));
const paths = Array.from({ length: UPLOADS }, (_, index) => join(folder, `${index}.glb`));
for (const [index, path] of paths.entries()) writeHeavyModel(path, (MIB << 20) + 4 * index);
const server = await startServer(["builtin:main"]);
try {
  const client = await connectTcp(server);
  await client.call("stream.open", {});
  const alone = await timeGaps(client, () => sleep(3000));
  // Started first, as starting a process holds this one up.
  const sending = promisify(execFile)("curl", ["-sSf", "-T", `{${paths}}`, `${server.url}/rigs/`]);
  const during = await timeGaps(client, () => sending);
  const note = `${UPLOADS} of ${MIB} MiB; the room lost ${(await client.call("room.describe")).lost_time} s`;
  for (const [gap, value] of Object.entries(during)) {
    const work = `Frame gap during uploads, ${gap}`;
    console.log(JSON.stringify({ work, unit: "ms", value, peer: "left alone", peer_value: alone[gap], note }));
  }
} finally {
  rmSync(folder, { recursive: true });
  await server.stop();
}
