import { spawn } from "node:child_process";

const running = new Set();
process.on("exit", () => {
  for (const child of running) child.kill("SIGKILL");
});

/** A child that does not outlive the tests, whatever becomes of them. */
export function spawnForTests(command, args, options) {
  const child = spawn(command, args, options);
  running.add(child);
  return child.on("close", () => running.delete(child));
}
