#!/bin/sh
# Checks the files of deploy/ with their own tools. It needs no container engine or cluster.
# A tool that cannot be installed is no failure: its check is skipped, and named at the end.
# Usage, from the repository's root, after make build: check.sh
set -eu
# shellcheck source=deploy/tools.sh
. deploy/tools.sh

tools=${XDG_CACHE_HOME:-$HOME/.cache}/ixw-tools
PATH=$PATH:/usr/sbin:$tools/helm/bin:$tools/actionlint/bin:$tools/docker-compose/bin
scratch=$(mktemp -d)
trap 'rm -r "$scratch"' EXIT
skipped=

# available PROGRAM INSTALLER...: an installer is a function of tools.sh with its arguments, and gets five minutes.
available() {
    program=$1
    shift
    echo "== $program"
    has "$program" || timeout --kill-after 10 300 sh -c '. deploy/tools.sh && "$@"' install "$@" </dev/null || true
    has "$program" && return
    skipped="$skipped $program"
    return 1
}

if available docker-compose with_conda "$tools/docker-compose" docker-compose; then
    POSTGRES_PASSWORD=example docker-compose --file deploy/compose.yaml --env-file deploy/env.example config --quiet
fi

if available systemd-analyze with_apt systemd; then
    sed "s|/usr/local/bin/ixw|$PWD/bin/ixw|" deploy/systemd/ixw.service >"$scratch/ixw.service"
    # It only warns of a mistyped setting.
    systemd-analyze verify "$scratch/ixw.service" >"$scratch/warnings" 2>&1 || echo "ixw.service: verify failed" >>"$scratch/warnings"
    if grep 'ixw\.service' "$scratch/warnings"; then exit 1; fi
fi

if available actionlint with_conda "$tools/actionlint" actionlint; then
    actionlint deploy/github-actions/*.yml
fi

if available helm with_conda "$tools/helm" kubernetes-helm; then
    helm lint --strict deploy/helm/ixw --set image=ixw:example,existingSecret=ixw
    go test -count=1 -tags deploy -run '^TestDeployTheChart' ./internal/testkit/e2e
fi

if available nginx with_apt nginx-light; then
    go test -count=1 -tags deploy -run '^TestDeployNginx' ./internal/testkit/e2e
fi

if [ -n "$skipped" ]; then echo "NOT CHECKED, since these could not be installed:$skipped"; else echo "All of deploy/ was checked."; fi
