// Where the certificate comes from: files, SIGHUP, and the server's own making.
import assert from "node:assert/strict";
import { X509Certificate } from "node:crypto";
import { copyFileSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { hostname, networkInterfaces } from "node:os";
import { join } from "node:path";
import { test } from "node:test";
import { openSocket } from "./support/client.js";
import { scratchFolder } from "./support/folder.js";
import { exchange, http } from "./support/http.js";
import { runSinew, serve } from "./support/server.js";
import { connectTcp } from "./support/tcp.js";
import { logged, makeCertificate, openssl, serveTls } from "./support/tls.js";

const SMALL = "builtin:club";
const fingerprint = (pem) => new X509Certificate(pem).fingerprint256;

function write(folder, name, bytes) {
  writeFileSync(join(folder, name), bytes);
  return join(folder, name);
}

test("a chain is served however it was saved: in either order, with its key, from Windows, or as DER", async (t) => {
  const folder = scratchFolder(t);
  const root = makeCertificate(folder, "root", { authority: true });
  const middle = makeCertificate(folder, "middle", { authority: true, issuer: root });
  const leaf = makeCertificate(folder, "leaf", { issuer: middle, kind: "rsa" });
  const direct = makeCertificate(folder, "direct", { issuer: root });
  const key = readFileSync(leaf.key, "utf8");
  for (const [cert, keyFile] of [
    [leaf.pem + middle.pem, key],
    [`subject=middle\n${middle.pem}\n${leaf.pem}`, openssl("rsa", "-in", leaf.key, "-traditional")],
    [`\ufeff${key}${leaf.pem}${middle.pem}`.replaceAll("\n", "\r\n")],
    [openssl("x509", "-in", direct.cert, "-outform", "DER"), openssl("pkey", "-in", direct.key, "-outform", "DER")],
  ]) {
    const env = { ...process.env, SINEW_TLS_CERT: write(folder, "cert", cert) };
    if (keyFile) env.SINEW_TLS_KEY = write(folder, "key", keyFile);
    const server = await serve(t, [SMALL], { env });
    await (await connectTcp({ ...server, ca: root.pem })).call("room.list");
    await server.stop();
  }
});

test("a name in the certificate passes as the Host, and another does not", async (t) => {
  const server = await serve(t, [SMALL, ...makeCertificate(scratchFolder(t), "site").args]);
  const status = async (Host) =>
    Number((await exchange(server, `HEAD / HTTP/1.1\r\nHost: ${Host}\r\n\r\n`)).split(" ")[1]);
  assert.deepEqual([await status("sinew.test"), await status("other.test"), await status(".test")], [200, 403, 403]);
});

test("a bad pair or option stops the start, and says why", async (t) => {
  const folder = scratchFolder(t);
  const [one, other] = [makeCertificate(folder, "one"), makeCertificate(folder, "other")];
  const locked = write(folder, "locked", openssl("pkey", "-in", one.key, "-aes128", "-passout", "pass:secret"));
  const cut = write(folder, "cut", one.pem + other.pem.slice(0, 200));
  const pair = (cert, key) => ["--tls-cert", cert, "--tls-key", key];
  for (const [args, status, cause] of [
    [pair(one.cert, other.key), 1, /other\.key is not that of the certificate in .*one\.crt/],
    [pair(one.key, one.cert), 1, /one\.key holds no certificate/],
    [["--tls-cert", one.cert], 1, /one\.crt holds no private key/],
    [pair(one.cert, locked), 1, /has a passphrase/],
    [pair(cut, one.key), 1, /cut off or damaged/],
    [pair(join(folder, "absent"), one.key), 1, /cannot read .*absent: No such file/],
    [pair(folder, one.key), 1, /is not a file/],
    [["--tls-key", one.key], 2, /--tls-key needs --tls-cert/],
    [["--tls-self-signed", ...one.args], 2, /not both/],
    [["--plain-from", "::1"], 2, /--plain-from needs/],
    [["--tls-self-signed", "--plain-from", "10.0.0.0/33"], 2, /--plain-from must be .*"10\.0\.0\.0\/33"/],
  ]) {
    const result = await runSinew(["serve", "--listen", "127.0.0.1:0", ...args]);
    assert.match(result.stderr, cause);
    assert.deepEqual([result.status, result.stdout], [status, ""]);
  }
});

test("SIGHUP takes a new pair, keeps the old for a bad one, and drops no connection", async (t) => {
  const folder = scratchFolder(t);
  const [live, next] = [makeCertificate(folder, "live"), makeCertificate(folder, "next")];
  const expired = makeCertificate(folder, "expired", { days: -1 });
  const server = await serve(t, [SMALL, ...live.args]);
  const client = await connectTcp(server);
  async function hangUp(cert, key, line) {
    copyFileSync(cert, live.cert);
    copyFileSync(key, live.key);
    server.process.kill("SIGHUP");
    await logged(server, line);
  }

  await hangUp(next.cert, live.key, /keeping the old TLS certificate: the key in .* is not that of/);
  await hangUp(expired.cert, expired.key, /keeping the old TLS certificate: the new one expired on/);
  await openSocket(server);
  await hangUp(next.cert, next.key, new RegExp(fingerprint(next.pem)));
  await assert.rejects(openSocket(server), /self.signed/);
  assert.equal((await http({ ...server, ca: next.pem }, "/sinew.crt")).text, next.pem);
  await client.call("room.list");
});

test("no SIGHUP kills a server with TLS or with tokens, even as it stops", async (t) => {
  const folder = scratchFolder(t);
  const tokens = ["--tokens", write(folder, "tokens", (await runSinew(["token", "admin"])).stdout)];
  for (const args of [makeCertificate(folder, "site").args, ["--tls-self-signed"], tokens]) {
    const server = await serve(t, [SMALL, ...args]);
    await openSocket(server);
    const nag = setInterval(() => server.process.kill("SIGHUP"), 1);
    await server.stop().finally(() => clearInterval(nag));
  }
});

test("a self-signed certificate names the machine, signs nothing else, and has its fingerprint logged", async (t) => {
  const server = await serveTls(t, [SMALL, "--allow-origin", "https://robot.test:7420"]);
  const certificate = new X509Certificate(server.ca);
  for (const name of ["localhost", hostname(), `${hostname().split(".")[0]}.local`, "robot.test"]) {
    assert.ok(certificate.checkHost(name), `${name} is not in ${certificate.subjectAltName}`);
  }
  for (const { address, scopeid } of Object.values(networkInterfaces()).flat()) {
    assert.ok(scopeid || certificate.checkIP(address), `${address} is not in ${certificate.subjectAltName}`);
  }
  assert.equal(certificate.ca, false);
  assert.doesNotMatch(server.ca, /KEY/);
  await logged(server, new RegExp(certificate.fingerprint256));
  assert.notEqual((await serveTls(t, [SMALL])).ca, server.ca);
});

test("--state keeps it, until it is damaged, removed or lacks a name that was asked for", async (t) => {
  const state = join(scratchFolder(t), "state");
  const kept = join(state, "self-signed.pem");
  async function restart(...args) {
    const server = await serveTls(t, [SMALL, "--state", state, ...args]);
    await server.stop();
    return server;
  }
  const first = await restart();
  assert.equal(statSync(kept).mode & 0o777, 0o600);
  assert.equal((await restart()).ca, first.ca);
  assert.match((await restart("--allow-origin", "https://new.test")).output.stderr, /old one is not for new\.test/);
  writeFileSync(kept, readFileSync(kept).subarray(0, 100));
  assert.match((await restart()).output.stderr, /making a new self-signed certificate: .*damaged/);

  const server = await serveTls(t, [SMALL, "--state", state]);
  rmSync(kept);
  server.process.kill("SIGHUP");
  await logged(server, /fingerprint.*fingerprint/s);
  await openSocket({ ...server, ca: readFileSync(kept) });
  await server.stop();
});
