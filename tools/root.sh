#!/bin/sh
# A fresh Debian 12 in a folder, to try packages and instructions in. Run it as root.
#
#   tools/root.sh make FOLDER              by debootstrap, from $MIRROR if that is set; or as a copy of $BASE_ROOT
#   tools/root.sh run FOLDER COMMAND...    inside it, with a bare environment and this machine's network
set -eu

action=${1:-}
[ $# -ge 2 ] || action=
case $action in
make)
    mkdir -p "$2"
    chmod 755 "$2"
    if [ -n "${BASE_ROOT:-}" ]; then
        cp -a "$BASE_ROOT/." "$2"
    else
        debootstrap --variant=minbase bookworm "$2" ${MIRROR:+"$MIRROR"}
        rm -f "$2"/var/cache/apt/archives/*.deb
    fi
    # An installer would have written this.
    printf '127.0.0.1 localhost\n::1 localhost\n' > "$2/etc/hosts"
    ;;
run)
    shift
    # The mounts are in a namespace of their own, so they end with the command, and the folder is safe to remove.
    # shellcheck disable=SC2016
    exec unshare --mount sh -euc '
        mount -t proc proc "$0/proc"
        mount --rbind /dev "$0/dev"
        mount --rbind /sys "$0/sys"
        exec chroot "$0" env -i HOME=/root PATH=/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin "$@"' "$@"
    ;;
*)
    echo "usage: $0 make FOLDER | run FOLDER COMMAND..." >&2
    exit 2
    ;;
esac
