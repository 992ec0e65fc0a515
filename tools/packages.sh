#!/bin/sh
# Finds the system packages that some jobs lack, and installs them on Debian 12.
#
#   tools/packages.sh missing|install JOB...    JOB ends the name of a needs_of_ function below
#
# A package is known by what it provides, so one that came from elsewhere, such as another Node, is left alone.
set -eu

fail() {
    printf '%s\n' "$@" >&2
    exit 1
}

has_command() {
    command -v "$1" >/dev/null
}

has_header() {
    # The compiler and its flags are lists of words.
    # shellcheck disable=SC2086
    echo "#include <$1>" | ${CC:-cc} ${CPPFLAGS:-} -E - >/dev/null 2>&1
}

has_module() {
    pkg-config --exists "$1" 2>/dev/null
}

has_packaging_module() {
    "${PACKAGING_PYTHON:-/usr/bin/python3}" -I -c "import $1" 2>/dev/null
}

has_llhttp() {
    [ -f /usr/share/llhttp/llhttp.c ] || has_module libllhttp
}

has_node() {
    version=$(node --version 2>/dev/null) || return 1
    major=${version%%.*}
    [ "${major#v}" -ge 18 ] || fail "$(command -v node) is $version. Put Node.js 18 or later before it on PATH."
}

has_websockets() {
    "${WEBSOCKETS_PYTHON:-/usr/bin/python3}" -c "import websockets" 2>/dev/null
}

has_nginx() {
    has_command nginx || [ -x /usr/sbin/nginx ]
}

has_nats_server() {
    has_command nats-server || [ -x /usr/sbin/nats-server ]
}

has_chromium() {
    has_command "${CHROMIUM:-chromium}" || has_command chromium-browser || has_command google-chrome
}

has_libfuzzer() {
    # shellcheck disable=SC2086
    folder=$(${FUZZ_CC:-clang} -print-runtime-dir 2>/dev/null) && ls "$folder"/libclang_rt.fuzzer* >/dev/null 2>&1
}

# need PACKAGE WHAT PROBE...
need() {
    package=$1 what=$2
    shift 2
    "$@" && return
    case "$packages " in *" $package "*) return ;; esac
    packages="$packages $package"
    table="$table$(printf '\n  %-20s%s' "$package" "$what")"
}

needs_of_build() {
    compiler=${CC:-cc}
    need gcc "a C compiler" has_command "${compiler%% *}"
    need libc6-dev "the C library's headers" has_header stdio.h
    need libuv1-dev "libuv" has_header uv.h
    need libcjson-dev "cJSON" has_header cjson/cJSON.h
    need libcglm-dev "cglm" has_header cglm/version.h
    need libwslay-dev "wslay" has_header wslay/wslay.h
    need libssl-dev "OpenSSL" has_header openssl/opensslv.h
    need libexpat1-dev "expat" has_header expat.h
    need libxxhash-dev "xxHash" has_header xxhash.h
    need libmeshoptimizer-dev "meshoptimizer" has_header meshoptimizer.h
    need libnats-dev "the NATS client" has_header nats/nats.h
    need libassimp-dev "assimp" has_header assimp/cimport.h
    need node-llhttp "llhttp (elsewhere, libllhttp and pkg-config)" has_llhttp
    need nodejs "Node.js 18 or later" has_node
    need npm "npm" has_command npm
}

needs_of_unit() {
    need libcmocka-dev "cmocka" has_header cmocka.h
}

needs_of_e2e() {
    need assimp-utils "assimp's command" has_command assimp
    need openssl "openssl, to make certificates" has_command openssl
    need util-linux "prlimit" has_command prlimit
    need python3-websockets "websockets, for /usr/bin/python3" has_websockets
    need bsdutils "script, for a terminal" has_command script
}

needs_of_cluster() {
    need nats-server "a NATS server, 2.9 or later" has_nats_server
}

needs_of_clients() {
    need python3 "Python 3" has_command python3
    need pkg-config "pkg-config" has_command pkg-config
}

needs_of_browser() {
    need chromium "Chromium, on PATH or named by \$CHROMIUM" has_chromium
    need nginx-light "nginx, to serve from behind" has_nginx
    need openssl "openssl, to make certificates" has_command openssl
}

needs_of_lint() {
    need clang-format "clang-format 14" has_command clang-format
    need clang-tidy "clang-tidy 14" has_command clang-tidy
    need mypy "mypy" has_command mypy
    need flake8 "flake8" has_command flake8
}

needs_of_bench() {
    compiler=${CXX:-g++}
    need g++ "a C++ compiler" has_command "${compiler%% *}"
    need pkg-config "pkg-config" has_command pkg-config
    need curl "curl" has_command curl
    need libeigen3-dev "Eigen" has_module eigen3
    need liborocos-kdl-dev "Orocos KDL" has_module orocos-kdl
}

needs_of_deb() {
    need debhelper "debhelper 13" has_command dh
    need dpkg-dev "dpkg-buildpackage" has_command dpkg-buildpackage
}

needs_of_wheel() {
    need python3-build "build, for the Python that \$PACKAGING_PYTHON names" has_packaging_module build
    need python3-setuptools "setuptools, likewise" has_packaging_module setuptools
    need python3-wheel "wheel, likewise" has_packaging_module wheel
}

needs_of_package_tests() {
    need python3-venv "Python's virtual environments" has_packaging_module ensurepip
    need man-db "man" has_command man
}

needs_of_roots() {
    need debootstrap "debootstrap" has_command debootstrap
    need buildah "buildah" has_command buildah
}

needs_of_plot() {
    need gnuplot-nox "gnuplot 5" has_command gnuplot
    need jq "jq" has_command jq
}

needs_of_fuzz() {
    compiler=${FUZZ_CC:-clang}
    need clang "clang 14 or later" has_command "${compiler%% *}"
    need libclang-rt-14-dev "libFuzzer and clang's sanitizers" has_libfuzzer
}

find_missing() {
    packages='' table=''
    for job; do
        "needs_of_$job"
    done
}

is_debian_12() {
    # shellcheck disable=SC1091
    [ -r /etc/os-release ] && (. /etc/os-release && [ "${ID:-} ${VERSION_ID:-}" = "debian 12" ])
}

install_missing() {
    is_debian_12 || fail "These are missing. Install them with your package manager (the names are Debian's):$table"
    sudo=''
    if [ "$(id -u)" -ne 0 ]; then
        has_command sudo || fail "Packages are missing, and so is sudo. As root, run:" \
            "  apt-get update && apt-get install --no-install-recommends$packages"
        sudo=sudo
    fi
    echo "Installing what is missing, with ${sudo:+sudo }apt-get:$table" >&2
    # One broken source fails the update, though the others may hold all that is wanted.
    $sudo apt-get -q update >&2 || echo "apt-get update failed; trying the package lists as they are." >&2
    # Debian's npm recommends hundreds more packages, which nothing here uses.
    # shellcheck disable=SC2086
    $sudo env DEBIAN_FRONTEND=noninteractive apt-get -q -y -o DPkg::Lock::Timeout=120 \
        install --no-install-recommends --no-remove $packages >&2
}

action=${1:-}
[ "$action" = missing ] || [ "$action" = install ] || fail "usage: $0 missing|install JOB..."
shift
find_missing "$@"
[ -n "$packages" ] || exit 0
if [ "$action" = missing ]; then
    echo "${packages# }"
else
    install_missing
    find_missing "$@"
    [ -z "$packages" ] || fail "These are installed, but still cannot be found. Check PATH, CC and CPPFLAGS:$table"
fi
