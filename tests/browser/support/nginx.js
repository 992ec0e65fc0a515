// The nginx of the system, on loopback, with the configuration that the docs give.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { openSocket } from "../../e2e/support/client.js";
import { ROOT } from "../../e2e/support/server.js";
import { makeCertificate } from "../../e2e/support/tls.js";
import { eventually } from "./viewer-page.js";

async function freePort() {
  const listener = createServer().listen(0, "127.0.0.1");
  await once(listener, "listening");
  const { port } = listener.address();
  await once(listener.close(), "close");
  return port;
}

/** Only its addresses and files are changed. */
function configuration(folder, changes) {
  let site = readFileSync(join(ROOT, "packaging/nginx.conf"), "utf8");
  for (const [given, own] of Object.entries(changes)) {
    assert.ok(site.includes(given), given);
    site = site.replace(given, own);
  }
  const temporary = ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"].map(
    (kind) => `${kind}_temp_path ${folder}/${kind};`,
  );
  return `daemon off; master_process off; pid ${folder}/pid; events {} http { access_log off; ${temporary.join(" ")}\n${site}}`;
}

/** Gives `{url, certificate, log}`: the address of the server behind it, and a function that reads the access log. */
export async function behindNginx(t, server) {
  const folder = mkdtempSync(join(tmpdir(), "sinew-"));
  const certificate = makeCertificate(folder, "site");
  const port = await freePort();
  const [file, log] = [join(folder, "nginx.conf"), join(folder, "access.log")];
  const changes = {
    "listen 443": `listen 127.0.0.1:${port}`,
    "/etc/ssl/example.org/fullchain.pem": certificate.cert,
    "/etc/ssl/example.org/privkey.pem": certificate.key,
    "/var/log/nginx/sinew.log": log,
    "127.0.0.1:7420": `127.0.0.1:${server.port}`,
  };
  writeFileSync(file, configuration(folder, changes));
  const env = { PATH: `${process.env.PATH}:/usr/sbin` };
  const nginx = spawn("nginx", ["-p", folder, "-e", "stderr", "-c", file], {
    env,
    stdio: ["ignore", "ignore", "inherit"],
  });
  const ended = once(nginx, "close");
  t.after(async () => {
    nginx.kill();
    await ended;
    rmSync(folder, { recursive: true });
  });
  const listening = eventually(async () => nginx.exitCode ?? (await openSocket({ host: "127.0.0.1", port })).destroy());
  await Promise.race([listening, ended]);
  assert.equal(nginx.exitCode, null, "nginx did not start");
  return { url: `https://127.0.0.1:${port}/sinew`, certificate, log: () => readFileSync(log, "utf8") };
}
