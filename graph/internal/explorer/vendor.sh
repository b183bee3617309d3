#!/bin/sh
# Refills vendored/ from npm, with the licence of everything that GraphiQL's bundle holds.
set -eu
vendored=$(cd "$(dirname "$0")/vendored" && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
npm install --prefix . --silent --ignore-scripts --no-audit --no-fund \
	graphiql@4.1.2 react@18.3.1 react-dom@18.3.1 graphql-ws@5 @fontsource/roboto@5.0.8 @fontsource/fira-code@5.0.8
cd node_modules
cp graphiql/graphiql.min.css react/umd/react.production.min.js react-dom/umd/react-dom.production.min.js "$vendored"
grep -v '^//# sourceMappingURL' graphiql/graphiql.min.js >"$vendored/graphiql.min.js"

bundled=$(node -p 'JSON.parse(fs.readFileSync("graphiql/graphiql.min.js.map")).sources
	.flatMap(source => source.match(/.*node_modules\/((@[^/]+\/)?[^/]+)/)?.[1] ?? []).join("\n")' | sort -u)
for name in graphiql $bundled @fontsource/roboto @fontsource/fira-code; do
	printf '==== %s ====\n\n' "$name"
	licence=$(find "$name" -maxdepth 1 -iname 'licen[cs]e*' 2>/dev/null | sort | head -n 1)
	if [ -n "$licence" ]; then
		tr -d '\r' <"$licence"
	else
		printf 'Licence: %s. The package has no licence file.\n' "$(npm view "$name" license)"
	fi
	echo
done >"$vendored/licences.txt"
