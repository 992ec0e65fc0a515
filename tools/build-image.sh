#!/bin/sh
# Builds the Dockerfile as the image `sinew` with no container engine and no registry, on a Debian 12 base that
# tools/root.sh makes the first time. Run it as root. Arguments go to `buildah bud`.
set -eu
cd "$(dirname "$0")/.."
base=localhost/sinew-base

for tool in buildah debootstrap; do
    command -v $tool >/dev/null || { echo "$0: $tool is missing: apt-get install $tool" >&2; exit 1; }
done

if ! buildah inspect --type image $base >/dev/null 2>&1; then
    root=$(mktemp -d)
    trap 'rm -rf --one-file-system "$root"' EXIT
    tools/root.sh make "$root"
    container=$(buildah from scratch)
    buildah add --quiet "$container" "$root" /
    buildah commit --quiet --rm "$container" $base
fi

# Only Docker's format has a health check.
buildah bud --isolation chroot --format docker --build-arg BASE=$base --tag sinew "$@" .
