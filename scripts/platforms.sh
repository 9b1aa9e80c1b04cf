#!/bin/sh
# Runs the Windows build under Wine and the arm64 build under qemu, on Linux amd64.
#
# Usage: scripts/platforms.sh [TEST FLAG...]
#
# With no flags it then runs the rendered hook entries under PowerShell.
set -eu
cd "$(dirname "$0")/.."

missing=
command -v wine >/dev/null || missing="$missing wine wine64"
command -v x86_64-w64-mingw32-ld >/dev/null || missing="$missing binutils-mingw-w64-x86-64"
command -v qemu-aarch64 >/dev/null || missing="$missing qemu-user"
if [ -n "$missing" ]; then
	if [ "$(id -u)" -ne 0 ] || ! command -v apt-get >/dev/null; then
		echo "install these Debian packages, or their like:$missing" >&2
		exit 1
	fi
	apt-get update -qq >&2
	DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends $missing >&2
fi

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
mkdir "$work/home" "$work/tmp"
programs="./cli/cmd/lifeloop ./clients/fixity/cmd/lifeloop-fixity"
CGO_ENABLED=0 GOOS=windows GOARCH=amd64 go build -o "$work/windows/" \
	$programs ./clients/ccd/cmd/lifeloop-ccd ./tools/platforms/testdata/stub
CGO_ENABLED=0 GOOS=linux GOARCH=arm64 go build -o "$work/arm64/" $programs
go test -c -tags platforms -o "$work/tests" ./tools/platforms

# With process ids of their own, the tests leave nothing running, Wine's server included.
isolated="unshare --net --pid --fork --kill-child --mount-proc"
$isolated true 2>/dev/null || isolated="$isolated --map-root-user"
timeout -s KILL 600 $isolated env -i PATH="$PATH" HOME="$work/home" TMPDIR="$work/tmp" LANG=C.UTF-8 \
	"$work/tests" -builds "$work" "$@"

[ $# -gt 0 ] || scripts/powershell.sh
