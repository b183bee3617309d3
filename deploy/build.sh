#!/bin/sh
# Builds a static ixw for GOOS and GOARCH, and gathers the licences of all that it contains.
# Usage, from the repository's root: build.sh VERSION FOLDER
set -eu
version=$1 out=$2
export CGO_ENABLED=0

go build -trimpath -ldflags "-s -w -X main.release=$version" -o "$out/ixw" ./cmd/ixw

is_licence() { grep -iE '(licen[cs]e|copying|notice)[^/]*$' | grep -vE '\.(go|html)$'; }
keep() { mkdir -p "$(dirname "$out/licenses/$2")" && cat "$1" >"$out/licenses/$2"; }

# Browser libraries lie beside their licences.
find graph web -name node_modules -prune -o -type f -print | is_licence | while read -r file; do
    keep "$file" "browser/$file"
done
go list -deps -f '{{with .Module}}{{if not .Main}}{{.Path}} {{.Dir}}{{end}}{{end}}' ./cmd/ixw | sort -u | while read -r module folder; do
    find "$folder" -maxdepth 1 -type f | is_licence | while read -r file; do
        keep "$file" "go/$module/${file##*/}"
    done
done
# Distributions that package Go move its licence elsewhere.
[ ! -f "$(go env GOROOT)/LICENSE" ] || keep "$(go env GOROOT)/LICENSE" go/LICENSE
