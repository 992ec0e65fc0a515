// With THROUGH_RELAY, a test's server is two nodes: one gets its files and owns every room, and its clients reach the other.
import { Broker } from "./broker.js";

const FLAGS = ["--open", "--tls-self-signed", "--watch"];

let broker;
let clusters = 0;

/** Gives the options as lists of one or two words, and the files. */
function sort(args) {
  const [options, files] = [[], []];
  for (let i = 0; i < args.length; i++) {
    if (!args[i].startsWith("--")) files.push(args[i]);
    else options.push(FLAGS.includes(args[i]) || args[i].includes("=") ? [args[i]] : [args[i], args[++i]]);
  }
  return { without: (names) => options.filter(([name]) => !names.test(name)).flat(), files };
}

/** `start` starts one process. Gives the relay, with the other as its `owner`, and with both logs in its `output`. */
export async function startBehindRelay(args, start) {
  broker ??= new Broker().start();
  // The lease is long, so that no room moves however busy the machine is.
  const cluster = ["--nats", (await broker).url, "--cluster", `test${++clusters}`, "--lease", "60"];
  const { without, files } = sort(args);
  const owner = await start([...cluster, ...without(/^--(listen|tls-|plain-from)/), ...files]);
  const relay = await start([...cluster, "--relay", ...without(/^--watch/)]).catch(async (error) => {
    await owner.stop();
    throw error;
  });
  relay.process.on("exit", (_, signal) => signal && owner.process.kill(signal));
  relay.output.stderr = owner.output.stderr + relay.output.stderr;
  owner.process.stderr.on("data", (text) => {
    relay.output.stderr += text;
  });
  return { ...relay, owner, stop: (signal) => relay.stop(signal).finally(() => owner.stop()) };
}
