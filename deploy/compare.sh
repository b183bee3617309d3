#!/usr/bin/env bash
# Compares the rows that two servers give for routes, apart from ids and the fields that ixw corrects.
# Needs curl and jq. Exits 1 if any rows differ, and 2 if a server cannot be asked.
set -euo pipefail

if [ $# -lt 3 ]; then
  echo "usage: $0 INCUMBENT_URL IXW_URL ROUTE..." >&2
  exit 2
fi
incumbent=${1%/} ixw=${2%/}
shift 2
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

# A reply is a list of rows or, from tco-feed, an object that holds one.
rows() {
  curl --fail --silent --show-error --compressed "$1" | jq --compact-output '
    if type == "array" then .[] elif .rows | type == "array" then .rows[] else error("the reply has no list of rows") end
    | {date, model, hardware, framework, precision, spec_method, prefill_tp, prefill_ep, decode_tp, decode_ep, isl, osl, conc, task, image,
       workload, tier, output_tput_per_gpu, score, n_success, total}
      + (if .benchmark_type == "agentic_traces" then {offload_mode, isl: null, osl: null} else {} end)
      + (.metrics // {} | {tput_per_gpu, median_intvty, median_ttft, p90_intvty, p90_ttft, em_strict})
    | with_entries(select(.value != null))
    | map_values(if type == "number" then . * 1e6 | round / 1e6 else . end)' | LC_ALL=C sort -u
}

status=0
for route; do
  rows "$incumbent$route" > "$work/incumbent" || exit 2
  rows "$ixw$route" > "$work/ixw" || exit 2
  # Sorted by the rows, so that the two sides of a moved figure stand together.
  {
    LC_ALL=C comm -23 "$work/incumbent" "$work/ixw" | sed 's/^/  incumbent only: /'
    LC_ALL=C comm -13 "$work/incumbent" "$work/ixw" | sed 's/^/        ixw only: /'
  } | LC_ALL=C sort -t '{' -k 2 > "$work/differences"
  echo "$route: $(LC_ALL=C comm -12 "$work/incumbent" "$work/ixw" | grep -c '' || true) rows agree, $(grep -c '' "$work/differences" || true) differ"
  cat "$work/differences"
  if [ -s "$work/differences" ]; then status=1; fi
done
exit $status
