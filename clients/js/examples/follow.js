// Prints where a bone of each actor is, ten times a second for two seconds. Run `sinew serve`, then:
//   node clients/js/examples/follow.js [ADDRESS] [BONE]

import { connect, readMatrix } from "sinew-client";

const [address, bone = "head"] = process.argv.slice(2);
const client = await connect(address);
const stream = await client.openStream({ bones: [bone], rate: 10, window: 2 });

let frames = 0;
stream.on("frame", ({ time, actors }) => {
  for (const [name, { bones, data }] of actors) {
    if (bones.length === 0) continue;
    const position = readMatrix(data, 0, []).slice(12, 15);
    console.log(`${time.toFixed(2)} s  ${name}  ${bone}  ${position.map((metres) => metres.toFixed(3)).join(" ")}`);
  }
  if (++frames === 20) client.close();
});
