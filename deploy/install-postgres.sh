#!/bin/sh
# Installs Postgres for the embedded database, unless ixw finds one already.
# Usage: install-postgres.sh PATH_TO_IXW
set -eu
# shellcheck source=deploy/tools.sh
. "$(dirname "$0")/tools.sh"
ixw=$1

found() { "$ixw" version | grep '^Postgres [0-9]'; }

found >/dev/null && exit 0
if [ -n "${IXW_PG_BIN:-}" ]; then
    "$ixw" version | tail -n 1 >&2
    exit 1
fi

# ixw looks in both places. Root's must be readable by the user that Postgres runs as.
if is_root; then place=/opt/ixw-postgres; else place=$HOME/.local/opt/ixw-postgres; fi
# Those that need no privileges come first.
with_conda "$place" 'postgresql>=15' && found && exit 0
with_brew postgresql@17 && found && exit 0
with_apt postgresql && found && exit 0

echo "Could not install Postgres 15 or newer: that takes micromamba, mamba, conda, Homebrew, or apt-get with root rights." >&2
echo "Install it another way, and set IXW_PG_BIN to the folder of its programs if they are not on the PATH." >&2
exit 1
