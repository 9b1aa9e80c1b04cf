#!/bin/sh
# Type-checks and lints every module, tests included, and the plugin bridges.
set -eu
cd "$(dirname "$0")/.."
. scripts/cache.sh
conda_tool lint golangci-lint golangci-lint=2.12.2

go build work
# The root is no module, so ./... there would lint nothing.
go list -m -f '{{.Dir}}/...' | tr '\n' '\0' | xargs -0 golangci-lint run
scripts/tidy.sh --check
scripts/lint-bridges.sh
