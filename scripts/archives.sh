#!/bin/sh
# Builds the release archives and packages of HEAD into dist/. It publishes nothing.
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

# notices PACKAGE... prints the licence of Go, whose runtime is in every program,
# and of each library that the packages link on any system.
notices() {
	printf '==> Go <==\n\n'
	cat "$(go env GOROOT)/LICENSE"
	echo
	for os in linux darwin windows; do
		GOOS=$os go list -deps -f '{{with .Module}}{{if not .Main}}{{.Path}} {{.Dir}}{{end}}{{end}}' "$@"
	done | LC_ALL=C sort -u | while read -r module folder; do
		printf '==> %s <==\n\n' "$module"
		cat "$folder"/L[Ii][Cc][Ee][Nn]*
		echo
	done
}

packages="./cli/cmd/* ./clients/*/cmd/*"
go build -buildvcs=false -ldflags='-s -w' -o "$tmp/" $packages
rm -rf "$extras"
mkdir -p "$extras/bash" "$extras/zsh" "$extras/fish" "$extras/corpus"
for package in $packages; do
	name=${package##*/}
	version=$("$tmp/$name" version | cut -d ' ' -f 2)
	export "VERSION_$(echo "$name" | tr - _)=$version"

	mkdir -p "$extras/$name/completions"
	for shell in bash zsh fish; do
		"$tmp/$name" completion $shell >"$extras/$name/completions/$name.$shell"
	done
	"$tmp/$name" completion powershell >"$extras/$name/completions/$name.ps1"
	cp LICENSE "$extras/$name/"
	notices "$package" >"$extras/$name/NOTICES"

	# In a system's folders, each shell looks for a name of its own form.
	cp "$extras/$name/completions/$name.bash" "$extras/bash/$name"
	cp "$extras/$name/completions/$name.zsh" "$extras/zsh/_$name"
	cp "$extras/$name/completions/$name.fish" "$extras/fish/"
done
notices $packages >"$extras/NOTICES"
{ cat LICENSE; echo; cat "$extras/NOTICES"; } >"$extras/copyright"

cp LICENSE "$extras/corpus/"
cp docs/fixtures.md "$extras/corpus/README.md"
# No program prints this version: it is the last in the module's list.
VERSION_fixtures=$(tr -d '[:space:]' <releases.json | sed -n 's/.*"fixtures":\[[^]]*"v\([0-9.]*\)"\].*/\1/p')
export VERSION_fixtures="${VERSION_fixtures:?releases.json lists no release of fixtures}"

# goreleaser has no option that limits a release to one target.
sed "${1:+s/targets: .*/targets: [$1]/}" .goreleaser.yaml >"$tmp/config.yaml"
goreleaser release --config "$tmp/config.yaml" --snapshot --clean --timeout 2h
