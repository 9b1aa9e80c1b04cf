#!/bin/sh
# Times the binaries in bin/ beside the floor, lefthook and jq.
#
# Usage: scripts/bench.sh [-rounds N] [SUITE...]
set -eu
cd "$(dirname "$0")/.."
. scripts/cache.sh
command -v jq >/dev/null || conda_tool jq jq jq

# The package's install script would add git hooks to this clone. Its command
# starts Node first, so the binary that it wraps is what is timed.
plain_path=$PATH
npm_tool lefthook-2.3.3 --ignore-scripts lefthook@2.3.3
tmp=$(mktemp -d)
trap 'rm -rf "$tmp"' EXIT
ln -s "$cache"/npm/lefthook-2.3.3/node_modules/lefthook-*/bin/lefthook "$tmp/lefthook"
CGO_ENABLED=0 go build -o "$tmp/" ./tools/cmd/bench/...
ln -s "$PWD"/bin/* "$(command -v jq)" "$tmp/"
PATH=$tmp:/usr/bin:/bin:$plain_path "$tmp/bench" "$@"
