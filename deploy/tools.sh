# What the scripts that install programs share. Each with_ function fails if its package manager cannot be used.
# shellcheck shell=sh

has() { command -v "$1" >/dev/null 2>&1; }
is_root() { [ "$(id -u)" = 0 ]; }

# with_conda PREFIX PACKAGE...
with_conda() {
    prefix=$1
    shift
    for tool in micromamba mamba conda; do
        if has "$tool"; then
            echo "Installing $* from conda-forge into $prefix"
            (umask 022 && "$tool" create --yes --quiet --prefix "$prefix" --override-channels --channel conda-forge "$@")
            return
        fi
    done
    return 1
}

# with_brew ARGUMENT...
with_brew() {
    has brew && ! is_root || return 1
    echo "Installing $* with Homebrew"
    brew install "$@"
}

# with_apt PACKAGE...
with_apt() {
    has apt-get || return 1
    if is_root; then sudo=; elif has sudo; then sudo=sudo; else return 1; fi
    [ -t 0 ] || sudo=${sudo:+sudo -n} # Nobody could type a password.
    echo "Installing $* with apt-get"
    $sudo apt-get update -qq &&
        $sudo env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq -o DPkg::Lock::Timeout=120 --no-install-recommends "$@"
}
