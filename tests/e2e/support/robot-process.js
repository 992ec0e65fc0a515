// An operator or a controller in a process of its own, for a test to kill: `node robot-process.js PORT ROLE`.
import { connectTcp } from "./tcp.js";

const [port, role] = process.argv.slice(2);
const client = await connectTcp({ host: "127.0.0.1", port: Number(port) });
const joints = { shoulder_pan: 0, shoulder_lift: 0, elbow: 0, wrist_roll: 0, wrist_pitch: 0, tool_roll: 0 };

if (role === "operator") await client.call("target.set", { room: "lab", target: "hand", position: [0.1, 0.3, 0.45] });
else await client.call("joint.report", { room: "lab", actor: "r", joints });
console.log("ready");
process.stdin.resume(); // it ends with the test at the latest
