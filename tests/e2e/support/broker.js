// A real nats-server on loopback, with a folder of its own.
import { once } from "node:events";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { spawnForTests } from "./children.js";
import { within } from "./inbox.js";

const folders = [];
process.on("exit", () => {
  for (const folder of folders) rmSync(folder, { recursive: true, force: true, maxRetries: 3 });
});

export async function freePort() {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address();
  await once(server.close(), "close");
  return port;
}

export class Broker {
  /** `settings` are further lines of its configuration. */
  constructor({ settings = "", jetstream = true, space = "10G" } = {}) {
    this.folder = mkdtempSync(join(tmpdir(), "sinew-nats-"));
    folders.push(this.folder);
    this.settings = jetstream
      ? `jetstream { store_dir: "${this.folder}", max_file_store: ${space} }\n${settings}`
      : settings;
  }

  get url() {
    return `nats://127.0.0.1:${this.port}`;
  }

  /** A second start has the same port and data. The tests do not wait for it to end. */
  async start() {
    const file = join(this.folder, "nats.conf");
    writeFileSync(file, `host: 127.0.0.1\nport: ${this.port ?? -1}\n${this.settings}`);
    const env = { ...process.env, PATH: `${process.env.PATH}:/usr/sbin` };
    this.process = spawnForTests("nats-server", ["-c", file], { env, stdio: ["ignore", "ignore", "pipe"] });
    this.log = "";
    const ready = new Promise((resolve, reject) => {
      this.process.on("error", reject).on("close", () => reject(new Error(`nats-server ended:\n${this.log}`)));
      this.process.stderr.setEncoding("utf8").on("data", (text) => {
        this.log += text;
        if (this.log.includes("Server is ready")) resolve();
      });
    });
    await within(ready, "nats-server to start");
    this.port = Number(/client connections on [\d.]+:(\d+)/.exec(this.log)[1]);
    this.process.unref();
    this.process.stderr.unref();
    return this;
  }

  async stop(signal = "SIGKILL") {
    if (this.process.exitCode !== null || this.process.signalCode !== null) return;
    this.process.kill(signal);
    await within(once(this.process, "close"), "nats-server to end");
  }
}

/** Three that make one NATS cluster, once they are started. */
export async function threeBrokers() {
  const ports = [await freePort(), await freePort(), await freePort()];
  const routes = ports.map((port) => `nats://127.0.0.1:${port}`).join(", ");
  const cluster = (port) => `cluster { name: test, listen: "127.0.0.1:${port}", routes: [${routes}] }`;
  return ports.map((port, i) => new Broker({ settings: `server_name: n${i}\n${cluster(port)}` }));
}
