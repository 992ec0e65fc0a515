#!/bin/sh
# Tries the README's commands as a newcomer would: in a fresh Debian 12 that has only git and make, on a clone of the
# last commit. Run it as root. tools/root.sh says how the root is made.
#
#   tools/check-readme.sh [run] [test]    by default both
set -eu
cd "$(dirname "$0")/.."
[ $# -gt 0 ] || set -- run test
for goal; do
    [ "$goal" = run ] || [ "$goal" = test ] || { echo "usage: $0 [run] [test]" >&2; exit 2; }
done

root=$(mktemp -d)
server=''
clean_up() {
    [ -z "$server" ] || { kill "$server" 2>/dev/null && wait "$server"; } || true
    rm -rf --one-file-system "$root"
}
trap clean_up EXIT
trap 'exit 1' INT TERM

inside() {
    tools/root.sh run "$root" "$@"
}

# On a free port, as the network is this machine's.
check_run() {
    : > "$root/run.log"
    tools/root.sh run "$root" SINEW_LISTEN=127.0.0.1:0 make -C /root/sinew run > "$root/run.log" &
    server=$!
    until url=$(sed -n 's/^listening on //p' "$root/run.log") && [ -n "$url" ]; do
        kill -0 "$server" 2>/dev/null || { tail "$root/run.log"; echo "make run ended before it listened" >&2; exit 1; }
        sleep 1
    done
    inside /root/sinew/build/sinew call actor.steer '{"actor": "mannequin", "to": [4, 0, -2], "speed": 3}' --server "$url"
    kill "$server"
    wait "$server" || true
    server=''
}

check_test() {
    inside make -C /root/sinew test
}

tools/root.sh make "$root"
inside sh -c 'apt-get -q update && DEBIAN_FRONTEND=noninteractive apt-get -q -y install --no-install-recommends git make'
git clone --quiet --bare --no-local . "$root/srv/sinew.git"
inside git clone --quiet file:///srv/sinew.git /root/sinew
for goal; do
    "check_$goal"
    echo "make $goal works in a fresh root"
done
