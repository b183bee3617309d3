#!/bin/sh
# Loads the results in one of the incumbent's JSON dumps into an empty database, for ixw import. It needs psql and jq.
# Usage: load-json-dump.sh FOLDER DATABASE
set -eu
folder=$1 database=$2
here=$(dirname "$0")

# Older dumps lack some of the columns.
sed 's/ NOT NULL//g' "$here/schema.sql" "$here/newer.sql" | psql --quiet --set ON_ERROR_STOP=1 "$database"

rows=$(mktemp)
trap 'rm -f "$rows"' EXIT
for table in configs workflow_runs benchmark_results eval_results run_stats changelog_entries; do
    jq --compact-output '.[]' "$folder/$table.json" >"$rows"
    psql --quiet --set ON_ERROR_STOP=1 "$database" <"$rows" \
        --command 'CREATE TEMP TABLE lines (line jsonb)' \
        --command "\copy lines FROM pstdin (FORMAT csv, QUOTE e'\x01', DELIMITER e'\x02')" \
        --command "INSERT INTO $table SELECT r.* FROM lines, jsonb_populate_record(NULL::$table, line) r"
done
