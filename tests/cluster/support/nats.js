// The broker as NATS's own client sees it.
import { connect } from "nats";
import { eventually } from "../../e2e/support/room.js";

export async function connectTo(t, broker) {
  const connection = await connect({ servers: broker.url, reconnect: false });
  t.after(() => connection.close());
  return connection;
}

/** Waits until each of the four streams has a leader, and two more servers that are up to date. */
export async function replicasCaughtUp(t, broker) {
  const { streams } = await (await connectTo(t, broker)).jetstreamManager({ checkAPI: false, timeout: 1000 });
  const isWhole = async (name) => {
    const { cluster } = await streams.info(name).catch(() => ({}));
    return cluster?.leader && cluster.replicas?.filter(({ current }) => current).length === 2;
  };
  for (const name of ["KV_sinew_leases", "KV_sinew_catalog", "OBJ_sinew_models", "sinew_rooms"]) {
    await eventually(() => isWhole(name), `the replicas of ${name}`);
  }
}
