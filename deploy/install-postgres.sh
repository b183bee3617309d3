#!/bin/sh
# Installs Postgres for the embedded database, unless ixw finds one already.
# Usage: install-postgres.sh PATH_TO_IXW
set -eu
ixw=$1

has() { command -v "$1" >/dev/null 2>&1; }
is_root() { [ "$(id -u)" = 0 ]; }
found() { "$ixw" version | grep -q '^Postgres [0-9]'; }

with_conda() {
    # ixw looks in both places. Root's must be readable by the user that Postgres runs as.
    if is_root; then prefix=/opt/ixw-postgres; else prefix=$HOME/.local/opt/ixw-postgres; fi
    for tool in micromamba mamba conda; do
        if has "$tool"; then
            echo "Installing Postgres from conda-forge into $prefix"
            (umask 022 && "$tool" create --yes --quiet --prefix "$prefix" --override-channels --channel conda-forge 'postgresql>=15')
            return
        fi
    done
    return 1
}

with_brew() {
    has brew && ! is_root || return 1
    echo "Installing Postgres with Homebrew"
    brew install postgresql@17
}

with_apt() {
    has apt-get || return 1
    if is_root; then sudo=; elif has sudo; then sudo=sudo; else return 1; fi
    echo "Installing Postgres with apt-get"
    $sudo apt-get update -qq &&
        $sudo env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends postgresql
}

found && exit 0
if [ -n "${IXW_PG_BIN:-}" ]; then
    "$ixw" version | tail -n 1 >&2
    exit 1
fi

# Those that need no privileges come first.
for install in with_conda with_brew with_apt; do
    if "$install" && found; then
        "$ixw" version | tail -n 1
        exit 0
    fi
done
echo "Could not install Postgres 15 or newer: that takes micromamba, mamba, conda, Homebrew, or apt-get with root rights." >&2
echo "Install it another way, and set IXW_PG_BIN to the folder of its programs if they are not on the PATH." >&2
exit 1
