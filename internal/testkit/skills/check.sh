#!/bin/sh
# Runs the command line of InferenceX against the demo, on loopback. The package is GPL, so it is only ever run.
# Usage, from the repository's root: check.sh IXW_BINARY
set -eu
# shellcheck source=deploy/tools.sh
. deploy/tools.sh

package=@semianalysisai/inferencex-skills@1.0.0
node=${XDG_CACHE_HOME:-$HOME/.cache}/ixw-tools/node
PATH=$PATH:$node/bin
if ! node -e 'process.exit(parseInt(process.versions.node) >= 24 ? 0 : 1)' 2>/dev/null; then
    [ -d "$node" ] || with_conda "$node" nodejs=24 || { echo "Install Node 24 or later." >&2; exit 1; }
    PATH=$node/bin:$PATH
fi
has jq || with_apt jq || with_brew jq

scratch=$(mktemp -d)
chmod 755 "$scratch" # Under root, Postgres runs as another user.
env -u DATABASE_URL -u GITHUB_TOKEN -u IXW_READ_TOKEN IXW_DATA_DIR="$scratch/data" "$1" serve --demo --addr 127.0.0.1:0 >"$scratch/welcome" 2>"$scratch/log" &
server=$!
trap 'kill "$server" || true; wait "$server" || true; rm -r "$scratch"' EXIT
npm install --silent --no-audit --no-fund --ignore-scripts --prefix "$scratch" "$package"
until IXW_PORT=$(grep -o -m 1 'http://127.0.0.1:[0-9]*' "$scratch/welcome"); do
    kill -0 "$server" || { cat "$scratch/log" >&2; exit 1; }
    sleep 1
done
export IXW_PORT="${IXW_PORT##*:}"

inferencex() { node --import ./internal/testkit/skills/loopback.mjs "$scratch/node_modules/.bin/inferencex" "$@"; }

# holds FILE CONDITION
holds() { jq --exit-status "$2" "$1" >/dev/null || { echo "FAIL: $2 is not true of" >&2; cat "$1" >&2; exit 1; }; }

# gives CONDITION COMMAND...: the command succeeds, and its result meets the condition.
gives() {
    condition=$1
    shift
    rm -rf "$scratch/evidence"
    inferencex "$@" --output-dir "$scratch/evidence" >/dev/null
    holds "$scratch/evidence/result.json" "$condition"
    echo "ok: $*"
}

inferencex doctor --check-api >"$scratch/doctor.json" || true
holds "$scratch/doctor.json" '.healthy and .api_check.status == "passed"'
echo "ok: doctor --check-api"

gives '[.rows[].agentx.status] == ["complete", "complete", "complete"]' agentx export --model MiniMax-M2.5
traced=$(jq --raw-output '.rows[0].agentx.result_id' "$scratch/evidence/result.json")
gives '.log.text | contains("This log is synthetic")' result inspect --model MiniMax-M2.5 --id "$traced"

published=$(inferencex discover configs --model Qwen-3.5-397B-A17B | jq --raw-output '.items[0].result_id')
gives '.producer | .status == "confirmed" and .github_run_id == "28719988201"' result inspect --model Qwen-3.5-397B-A17B --id "$published"
