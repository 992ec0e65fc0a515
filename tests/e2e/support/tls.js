// Certificates for the tests, made by the openssl command, and the ways to reach a server that speaks TLS.
import { execFileSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { Duplex } from "node:stream";
import { connect } from "node:tls";
import { eventually } from "./room.js";
import { serve } from "./server.js";

const KEYS = { ec: ["ec", "-pkeyopt", "ec_paramgen_curve:P-256"], rsa: ["rsa:2048"] };

export function openssl(...args) {
  return execFileSync("openssl", args, { stdio: "pipe" });
}

/** Writes NAME.crt and NAME.key for 127.0.0.1 and sinew.test. Gives `{cert, key, pem, args}`; the first two are paths. */
export function makeCertificate(folder, name, { issuer, kind = "ec", days = 2, authority = false } = {}) {
  const [cert, key, request, extensions] = ["crt", "key", "csr", "ext"].map((end) => join(folder, `${name}.${end}`));
  const names = "subjectAltName=IP:127.0.0.1,DNS:sinew.test";
  writeFileSync(extensions, authority ? "basicConstraints=critical,CA:TRUE" : names);
  openssl("req", "-newkey", ...KEYS[kind], "-nodes", "-subj", `/CN=${name}`, "-keyout", key, "-out", request);
  const signer = issuer ? ["-CA", issuer.cert, "-CAkey", issuer.key] : ["-key", key];
  openssl("x509", "-req", "-in", request, ...signer, "-days", `${days}`, "-extfile", extensions, "-out", cert);
  return { cert, key, pem: readFileSync(cert, "utf8"), args: ["--tls-cert", cert, "--tls-key", key] };
}

/** A server with a self-signed certificate, which is its `ca`. */
export function serveTls(t, args = [], options = {}) {
  return serve(t, ["--tls-self-signed", ...args], options);
}

/** The same server, for clients that use no TLS. */
export function plain(server) {
  return { ...server, ca: undefined, url: server.url.replace("https:", "http:") };
}

/** The first bytes that a client sends. */
export function clientHello() {
  return new Promise((resolve) => connect({ socket: new Duplex({ read() {}, write: resolve }) }));
}

/** Waits for the log to match, and gives the match. */
export function logged(server, pattern) {
  return eventually(() => pattern.exec(server.output.stderr), `${pattern} in the log`);
}
