#!/bin/sh
# Runs the rendered entries and scripts under real PowerShell 7, and real Codex
# with PowerShell as its shell.
#
# Usage: scripts/powershell.sh [TEST FLAG...]
#
# The programs come from bin/, or from $LIFELOOP_LIVE_BIN. With -posix the tests
# get the POSIX entries instead, and must fail.
set -eu
cd "$(dirname "$0")/.."
. scripts/harnesses.sh

conda_tool powershell pwsh powershell=7.6.6
harness codex

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
go test -c -tags powershell -o "$work/runner" ./cli/internal/winshell

export LIFELOOP_LIVE_BIN="$bin"
offline "$work/runner" -test.run TestPowerShell -test.parallel 2 -test.timeout 10m "$@"

# Codex runs hooks in the account's shell. Only a private mount sees this list of accounts.
echo "root:x:0:0:root:$work:$(command -v pwsh)" >"$work/passwd"
offline unshare -rm sh -c 'mount --bind "$0" /etc/passwd && exec "$@"' "$work/passwd" \
	"$work/runner" -test.run TestCodexInPowerShell -test.timeout 10m "$@"
