// The image that tools/build-image.sh has built. Chroot isolation shares this machine's network, so it is told to
// listen on loopback.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { chownSync, readdirSync } from "node:fs";
import { after, test } from "node:test";
import { scratchFolder } from "../../e2e/support/folder.js";
import { http } from "../../e2e/support/http.js";
import { PATIENCE_MS } from "../../e2e/support/inbox.js";
import { runMainJob, startCommand } from "../support/job.js";
import { run } from "../support/packages.js";

const IMAGE = "localhost/sinew";
const TOKEN = "0123456789abcdef0123456789abcdef";
const { config } = JSON.parse(run("buildah", ["inspect", "--type", "image", IMAGE])).Docker;
const container = run("buildah", ["from", "--pull-never", IMAGE]).trim();
after(() => run("buildah", ["rm", container]));

const inImage = (flags, words) => ["run", "--isolation", "chroot", ...flags, container, "--", ...words];
const asFlags = (variables) => variables.flatMap((variable) => ["--env", variable]);

test("it is not open unless it is told to be", () => {
  const options = { encoding: "utf8", timeout: PATIENCE_MS };
  const { status, stderr } = spawnSync("buildah", inImage([], config.Entrypoint), options);
  assert.notEqual(status, 0);
  assert.match(stderr, /--open/);
});

test("with tokens and TLS it does the job, passes its health check, and keeps its state in the volume", async (t) => {
  const state = scratchFolder(t);
  chownSync(state, 10001, 10001);
  const settings = asFlags([`SINEW_TOKEN_LIST=${TOKEN} admin`, "SINEW_TLS_SELF_SIGNED=1"]);
  const volume = ["--volume", `${state}:${Object.keys(config.Volumes)[0]}`];
  const flags = [...settings, ...volume, ...asFlags(["SINEW_LISTEN=127.0.0.1:0"])];
  // buildah passes no signal on, so a shell beside the server does, when its input ends.
  const shell = ["sh", "-c", 'exec 3<&0; (read -r line <&3; kill $$) >/dev/null & exec "$@"', "sh"];
  const command = ["buildah", ...inImage(flags, [...shell, ...config.Entrypoint])];
  const server = await startCommand(t, command, (child) => child.stdin.end());
  server.ca = (await http(server, "/sinew.crt")).text;
  await runMainJob(server, TOKEN);

  const [, ...probe] = config.Healthcheck.Test;
  const check = inImage([...settings, ...asFlags([`SINEW_LISTEN=127.0.0.1:${server.port}`])], probe);
  assert.equal(run("buildah", check), "ok\n");
  assert.equal(await server.stop(), 0);
  assert.equal(spawnSync("buildah", check).status, 1);
  assert.notDeepEqual(readdirSync(state), []);
});
