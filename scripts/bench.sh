#!/bin/sh
# Times the binaries in bin/ beside the floor, lefthook and jq.
#
# Usage: scripts/bench.sh [-rounds N] [SUITE...]
set -eu
cd "$(dirname "$0")/.."
. scripts/cache.sh
command -v jq >/dev/null || conda_tool jq jq jq
conda_tool time time time # GNU time, for peak memory

# The package's install script would add git hooks to this clone. Its command
# starts Node first, so the binary that it wraps is what is timed.
plain_path=$PATH
npm_tool lefthook-2.3.3 --ignore-scripts lefthook@2.3.3
tmp=$(mktemp -d)
trap 'rm -rf "$tmp"' EXIT
trap 'exit 1' HUP INT TERM
CGO_ENABLED=0 go build -o "$tmp/built/" ./tools/cmd/bench/...
# Every Go program is copied, as an install would be: the linker's own output is
# cached in smaller pages, and starts more slowly.
cp "$tmp"/built/* bin/* "$cache"/npm/lefthook-2.3.3/node_modules/lefthook-*/bin/lefthook "$tmp/"
ln -s "$(command -v jq)" "$cache/time/bin/time" "$tmp/"
TMPDIR=$tmp PATH=$tmp:/usr/bin:/bin:$plain_path "$tmp/bench" "$@"
