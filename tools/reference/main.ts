// Usage: node reference.mjs SINEW
// Starts that server on a free port, asks it to describe itself, and prints docs/reference.md.
import { execFileSync, spawn } from "node:child_process";
import { createInterface } from "node:readline";
import type { OpenRpcDocument } from "../../clients/js/src/discovery.ts";
import { renderPage } from "./page.ts";

async function discover(sinew: string): Promise<OpenRpcDocument> {
  const server = spawn(sinew, ["serve", "--listen", "127.0.0.1:0", "--log-level", "warning"], {
    stdio: ["ignore", "pipe", "inherit"],
  });
  try {
    for await (const line of createInterface({ input: server.stdout })) {
      const url = line.replace("listening on ", "");
      return JSON.parse(execFileSync(sinew, ["call", "rpc.discover", "--server", url], { encoding: "utf8" }));
    }
    throw new Error(`${sinew} ended before it listened`);
  } finally {
    server.kill();
  }
}

const [sinew] = process.argv.slice(2);
if (!sinew) throw new Error("give the path of the sinew program");
process.stdout.write(renderPage(await discover(sinew)));
