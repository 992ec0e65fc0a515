#!/usr/bin/env bash
# Runs a NATS server and three nodes on loopback, until Ctrl-C. The arguments go to each `sinew serve`.
#
# PORT is the first node's, NATS_PORT the broker's, and NATS_FOLDER where that keeps the rooms between runs.
set -euo pipefail

port=${PORT:-7420}
nats_port=${NATS_PORT:-4224} # not 4222, where Debian's own service listens
folder=${NATS_FOLDER:-build/cluster}
nodes=()

# Nodes go first, so that they can store their rooms.
stop() {
    trap '' INT TERM
    for node in "${nodes[@]}"; do
        kill "$node" 2>/dev/null || true
    done
    for node in "${nodes[@]}"; do
        wait "$node" 2>/dev/null || true
    done
    kill -INT "$broker" 2>/dev/null || true
    wait
}

# Each gets a process group of its own, so that Ctrl-C reaches only this script.
set -m
mkdir -p "$folder"
nats-server --jetstream --store_dir "$folder" --addr 127.0.0.1 --port "$nats_port" --log "$folder/nats.log" </dev/null &
broker=$!
trap stop EXIT
trap 'exit 0' INT TERM

for name in a b c; do
    build/sinew serve --nats "nats://127.0.0.1:$nats_port" --listen "127.0.0.1:$port" --node-name "$name" "$@" \
        </dev/null 2> >(trap '' INT; sed -u "s/^/$name: /" >&2) &
    nodes+=("$!")
    echo "node $name is process $!, on http://127.0.0.1:$port" >&2
    port=$((port + 1))
done
set +m
echo "The broker is process $broker, and its log and data are in $folder. Ctrl-C stops them all." >&2

# One that is killed is left dead, to show its rooms move.
status=1
for node in "${nodes[@]}"; do
    wait "$node" && status=0
done
exit "$status"
