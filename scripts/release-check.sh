#!/bin/sh
# Proves the release archives and the tagged installs of HEAD, in throwaway
# folders. See docs/releasing.md.
#
# Usage: scripts/release-check.sh [-short]    -short builds this platform only
set -eu
cd "$(dirname "$0")/.."
. scripts/cache.sh
conda_tool goreleaser goreleaser goreleaser=2.11.2

# An interrupted test removes nothing, so all that it makes goes under one folder.
TMPDIR=$(mktemp -d)
trap 'rm -rf "$TMPDIR"' EXIT
trap 'exit 1' HUP INT TERM
export TMPDIR LIFELOOP_CACHE="$cache"
# Most of the time goes to the compiler, which is faster if it collects less often.
export GOGC=400
go test -tags release -count=1 -timeout 2h -v ./tools/internal/releasecheck "$@"
