// The limits on how many connections there are, and on how long each may keep the server waiting.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { describe, test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { openSocket, request } from "./support/client.js";
import { exchange, http, postRpc } from "./support/http.js";
import { assertTurnedOut, lastWords, postHead, STREAMS } from "./support/refusals.js";
import { eventually } from "./support/room.js";
import { serve } from "./support/server.js";
import { connectTcp } from "./support/tcp.js";
import { clientHello, logged, plain } from "./support/tls.js";
import { connectWebSocket, encodeFrame, OPCODE, UPGRADE_HEADERS } from "./support/websocket.js";

const LIST = request("room.list", {}, 1);
const serveWith = (t, ...args) => serve(t, ["builtin:club", "--tls-self-signed", ...args]);

/** A client that the server has let in. The last one's place may take a moment to be free. */
function admitted(server) {
  return eventually(async () => {
    const client = await connectTcp(server);
    const answer = await client.ask("room.list").catch(() => client.close());
    return answer?.result && client;
  }, "a client to be let in");
}

async function assertFull(secure, status, words) {
  for (const server of [secure, plain(secure)]) {
    for (const response of [await postRpc(server, LIST), await http(server, "/ws", { headers: UPGRADE_HEADERS })]) {
      assert.match(response.text, words);
      assert.equal(response.status, status);
    }
    assert.match(JSON.parse(await exchange(server, `${LIST}\n`)).error.message, words);
    assert.equal((await http(server, "/healthz")).status, 200);
  }
  await assertTurnedOut(await connectTcp(plain(secure)), words);
  await logged(secure, words);
}

describe("how many", { concurrency: true }, () => {
  test("--max-connections refuses the next on each transport, until one leaves", async (t) => {
    const server = await serveWith(t, "--max-connections", "2");
    const [first, second] = [await admitted(server), await admitted(server)];
    await assertFull(server, 503, /limit of 2 connections \(--max-connections\)/);
    first.close();
    await admitted(server);
    await second.call("room.list");
  });

  test("--max-connections-per-address refuses that address alone, however many it opens", async (t) => {
    const server = await serveWith(t, "--max-connections-per-address", "1", "--max-connections", "2");
    const greedy = { ...server, localAddress: "127.0.0.2" };
    await admitted(greedy);
    await assertFull(greedy, 429, /1 connections \(--max-connections-per-address\)/);
    for (let i = 0; i < 400; i++) (await openSocket(plain(greedy))).on("error", () => {});
    await admitted(server);
  });
});

function limitDescriptors(server, count) {
  execFileSync("prlimit", ["--pid", `${server.process.pid}`, `--nofile=${count}:`]);
}

describe("at the descriptor limit", () => {
  test("every client is served or told, files can still be read, and the server recovers", async (t) => {
    const server = await serveWith(t);
    limitDescriptors(server, 100);
    const count = () => readdirSync(`/proc/${server.process.pid}/fd`).length;
    const open = [];
    const clients = await Promise.all(
      Array.from({ length: 200 }, async () => {
        const client = await connectTcp(plain(server));
        client.send(LIST);
        return [client, await client.response()];
      }),
    );
    const served = clients.filter(([, answer]) => answer.includes('"result"')).map(([client]) => client);
    const words = /limit of 100 file descriptors \(ulimit -n\)/;
    assert.ok(served.length > 30 && served.length < 100, `${served.length} were served`);
    assert.equal(clients.filter(([, answer]) => words.test(answer)).length, 200 - served.length);
    await assertFull(server, 503, words);
    const silent = await Promise.all(Array.from({ length: 60 }, () => openSocket(plain(server))));
    await Promise.all(
      silent.map((socket) =>
        lastWords(socket)
          .catch(() => {})
          .finally(() => open.push(count())),
      ),
    );
    assert.ok(Math.max(...open) <= 90, `${Math.max(...open)} descriptors were open`);
    await served[0].call("rig.load", { rig: "arm", path: "server/robots/arm.urdf" });
    served[1].close();
    await admitted(server);
  });

  test("with none left at all, clients wait, the log says so, and the server does not spin", async (t) => {
    const server = await serveWith(t);
    const early = await admitted(server);
    limitDescriptors(server, 8);
    const late = await connectTcp(plain(server));
    const answer = late.call("room.list");
    await logged(server, /new clients must wait: too many open files/);
    // Hundredths of a second on the loop's thread. A slow machine can only make this less.
    const { pid } = server.process;
    const busy = () => {
      const fields = readFileSync(`/proc/${pid}/task/${pid}/stat`, "utf8").split(" ");
      return Number(fields[13]) + Number(fields[14]);
    };
    const before = busy();
    await sleep(1000);
    assert.ok(busy() - before < 30, "the loop spins");
    await early.call("room.list");
    limitDescriptors(server, 256);
    await answer;
  });
});

/** Writes a byte every 50 ms, for as long as the server takes them. */
function drip(socket, bytes) {
  let at = 0;
  const timer = setInterval(() => socket.writable && socket.write(Buffer.from(bytes).subarray(at, ++at)), 50).unref();
  socket.on("close", () => clearInterval(timer));
  return socket;
}

describe("how long", { concurrency: true }, () => {
  const spaces = " ".repeat(2000);

  test("--max-handshake-time ends whatever does not begin, or drips", async (t) => {
    const server = await serveWith(t, "--max-handshake-time", "2");
    const words = /may take 2 s \(--max-handshake-time\)/;
    const timedOut = async (socket) =>
      assert.match(await lastWords(socket), new RegExp(`^HTTP/1.1 408 .*${words.source}`, "s"));
    const cases = [server, plain(server)].flatMap((way) => [
      async () => timedOut(await openSocket(way)),
      async () => timedOut(drip(await openSocket(way), "\n".repeat(2000))),
      async () => timedOut(drip(await openSocket(way), `GET / HTTP/1.1\r\nA: ${spaces}`)),
      async () => {
        const socket = await openSocket(way);
        socket.write(postHead(spaces.length));
        await timedOut(drip(socket, spaces));
      },
      ...Object.values(STREAMS).map((connect) => async () => {
        const client = await connect(way);
        await client.call("room.list");
        drip(client.socket, client.closeFrame ? encodeFrame(OPCODE.text, spaces) : spaces);
        await assertTurnedOut(client, words);
      }),
    ]);
    const hello = await clientHello();
    cases.push(async () =>
      assert.equal(await lastWords(drip(await openSocket(plain(server)), hello.subarray(0, -1))), ""),
    );
    await Promise.all(cases.map((run) => run()));
  });

  test("it spares a long message that keeps coming, a flood cut anywhere, and quiet between messages", async (t) => {
    const server = await serveWith(t, "--max-handshake-time", "2");
    const [long, cut, quiet] = await Promise.all([1, 2, 3].map(() => admitted(server)));
    const upgraded = await connectWebSocket(server);
    long.socket.write(LIST);
    cut.socket.write("{");
    for (let i = 0; i < 30; i++) {
      long.socket.write(" ".repeat(64 << 10));
      cut.socket.write(`${LIST.slice(1)}\n{`);
      await sleep(100);
    }
    long.send("");
    cut.send(LIST.slice(1));
    for (const client of [long, cut, quiet, upgraded]) await client.call("room.describe");
  });

  test("--max-idle-time closes the idle on each transport, and a viewer that has stopped reading", async (t) => {
    const server = await serveWith(t, "--max-idle-time", "2", "--log-level", "debug");
    const words = /idle for 2 s \(--max-idle-time\)/;
    const [line, mute, web] = [await admitted(server), await connectWebSocket(server), await openSocket(server)];
    mute.answersPings = false;
    await mute.call("room.watch");
    web.write(postHead(LIST.length) + LIST);
    const deaf = await connectTcp({ ...server, localAddress: "127.0.0.3" });
    await deaf.call("rig.define", { rig: "big", bones: Array.from({ length: 2000 }, (_, i) => ({ name: `b${i}` })) });
    await deaf.call("room.create", { room: "lab" });
    await deaf.call("actor.add", { room: "lab", actor: "a", rig: "big" });
    await deaf.call("stream.open", { room: "lab" });
    deaf.socket.pause();
    await assertTurnedOut(line, words);
    await assertTurnedOut(mute, words);
    assert.match(await lastWords(web), /^HTTP\/1.1 200 .*HTTP\/1.1 408 .*--max-idle-time/s);
    await logged(server, /closing a client at 127.0.0.3: .*--max-idle-time/);
  });

  test("a viewer that only reads, a quiet watcher and a client that asked to stay are not idle", async (t) => {
    const server = await serveWith(t, "--max-idle-time", "2");
    const clients = [];
    for (const [connect, method, answersPings] of [
      [connectTcp, "stream.open"],
      [connectWebSocket, "stream.open", false],
      [connectTcp, "room.watch"],
      [connectWebSocket, "room.watch", true],
      [connectTcp, "client.stay"],
    ]) {
      const client = Object.assign(await connect(server), { answersPings });
      await client.call(method);
      clients.push(client);
    }
    await sleep(1000);
    await assertTurnedOut(await admitted(server), /--max-idle-time/);
    for (const client of clients) await client.call("room.list");
  });
});
