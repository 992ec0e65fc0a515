// Makes the first actor wave a hand. Run `sinew serve`, open the viewer, then:
//   node clients/js/examples/wave.js [ADDRESS] [BONE] [SECONDS]

import { setTimeout as sleep } from "node:timers/promises";
import { connect } from "sinew-client";

const [address, tip = "leftHand", seconds = 10] = process.argv.slice(2);
const client = await connect(address);
client.on("error", (error) => console.error(error.message));

const [{ actor }] = (await client.call("actor.list")).actors;
await client.call("solver.add", { actor, solver: "wave", type: "two_bone", tip, target: "wave", fade: 0.4 });
await client.call("target.claim", { target: "wave" });

// A solver outlives its client, so Ctrl-C must still reach the clean-up below.
let interrupted = false;
process.once("SIGINT", () => {
  interrupted = true;
});

// In the actor's own frame, so that the target goes where the actor does.
const frame = { actor };
for (let time = 0; !interrupted && time < Number(seconds); time += 1 / 60) {
  client.notify("target.set", { target: "wave", frame, position: [0.45 + 0.12 * Math.sin(8 * time), 1.7, 0.2] });
  await sleep(1000 / 60);
}

await client.batch([
  ["solver.remove", { actor, solver: "wave" }],
  ["target.remove", { target: "wave" }],
]);
client.close();
