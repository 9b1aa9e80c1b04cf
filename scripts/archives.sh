#!/bin/sh
# Builds the release archives of HEAD into dist/. It publishes nothing.
#
# Usage: scripts/archives.sh [TARGET]    such as linux_amd64; the default is all
set -eu
cd "$(dirname "$0")/.."
if [ -n "$(git status --porcelain)" ]; then
	echo "an archive names its commit, so commit or remove your changes first" >&2
	exit 1
fi
. scripts/cache.sh
conda_tool goreleaser goreleaser goreleaser=2.11.2

tmp=$(mktemp -d)
extras=bin/extras # goreleaser packs no file from outside the tree
trap 'rm -rf "$tmp" "$extras"' EXIT
trap 'exit 1' HUP INT TERM
COMMIT=$(git rev-parse HEAD)
COMMIT_TIME=$(git log -1 --no-show-signature --format=%ct)
COMMIT_DATE=$(TZ=UTC git log -1 --no-show-signature --date=format-local:%Y-%m-%dT%H:%M:%SZ --format=%cd)
# A zip holds local times, hence TZ.
export COMMIT COMMIT_TIME COMMIT_DATE TZ=UTC CGO_ENABLED=0 GOFLAGS=-trimpath

# notices PACKAGE prints the licence of each library that it links on any system.
notices() {
	for os in linux darwin windows; do
		GOOS=$os go list -deps -f '{{with .Module}}{{if not .Main}}{{.Path}} {{.Dir}}{{end}}{{end}}' "$1"
	done | LC_ALL=C sort -u | while read -r module folder; do
		printf '==> %s <==\n\n' "$module"
		cat "$folder"/L[Ii][Cc][Ee][Nn]*
		echo
	done
}

for package in ./cli/cmd/* ./clients/*/cmd/*; do
	name=${package##*/}
	go build -buildvcs=false -o "$tmp/$name" "$package"
	version=$("$tmp/$name" version | cut -d ' ' -f 2)
	export "VERSION_$(echo "$name" | tr - _)=$version"

	mkdir -p "$extras/$name/completions"
	for shell in bash zsh fish; do
		"$tmp/$name" completion $shell >"$extras/$name/completions/$name.$shell"
	done
	"$tmp/$name" completion powershell >"$extras/$name/completions/$name.ps1"
	cp LICENSE "$extras/$name/"
	notices "$package" >"$extras/$name/NOTICES"
done

# goreleaser has no option that limits a release to one target.
sed "${1:+s/targets: .*/targets: [$1]/}" .goreleaser.yaml >"$tmp/config.yaml"
goreleaser release --config "$tmp/config.yaml" --snapshot --clean --timeout 2h
