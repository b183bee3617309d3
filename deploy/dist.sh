#!/bin/sh
# Writes a release archive for each platform, and their checksums, to dist/.
# Beside the binary it holds what archive.txt lists: the manual, and all that the manual links to.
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
    xargs git archive HEAD <deploy/archive.txt | tar -x -C "dist/$name"
    tar -czf "dist/$name.tar.gz" -C dist "$name"
    rm -r "dist/$name"
done

cd dist
if command -v sha256sum >/dev/null; then sha256sum -- *.tar.gz; else shasum -a 256 -- *.tar.gz; fi >SHA256SUMS
cat SHA256SUMS
