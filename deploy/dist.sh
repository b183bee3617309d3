#!/bin/sh
# Writes a release archive for each platform, and their checksums, to dist/.
# Usage, from the repository's root: dist.sh VERSION OS/ARCH...
set -eu
version=$1
shift
rm -rf dist

for platform in "$@"; do
    os=${platform%/*} arch=${platform#*/}
    name=ixw_${version}_${os}_$arch
    echo "Building dist/$name.tar.gz"
    GOOS=$os GOARCH=$arch sh deploy/build.sh "$version" "dist/$name"
    git archive HEAD README.md docs deploy/systemd deploy/nginx deploy/helm deploy/github-actions | tar -x -C "dist/$name"
    tar -czf "dist/$name.tar.gz" -C dist "$name"
    rm -r "dist/$name"
done

cd dist
if command -v sha256sum >/dev/null; then sha256sum -- *.tar.gz; else shasum -a 256 -- *.tar.gz; fi >SHA256SUMS
cat SHA256SUMS
