#!/bin/sh
# Tidies modules, or with --check fails if one is untidy or cannot build alone.
# go mod tidy ignores go.work and siblings are unpublished, so it runs on a
# throwaway copy of go.mod that points at them.
#
# Usage: scripts/tidy.sh [--check] [MODULE_FOLDER...]
set -eu
cd "$(dirname "$0")/.."
root=$PWD
prefix=github.com/lifeloop-dev/lifeloop
check=false
if [ "${1-}" = --check ]; then check=true; shift; fi
[ $# -gt 0 ] || set -- contract fixtures profiles cli clients/* tools
tmp=$(mktemp -d)
trap 'rm -rf "$tmp"' EXIT
export GOWORK=off

# pins prints each sibling that a go.mod requires, as PATH@VERSION.
pins() { sed -n "s|.*\($prefix/[^ ]*\) \(v[^ ]*\).*|\1@\2|p" "$1"; }

for module; do
	cd "$root/$module"
	cp go.mod "$tmp/go.mod"
	if [ -f go.sum ]; then sed "\|^$prefix/|d" go.sum >"$tmp/go.sum"; else : >"$tmp/go.sum"; fi
	for sibling in contract fixtures profiles; do
		go mod edit -replace "$prefix/$sibling=$root/$sibling" "$tmp/go.mod"
	done
	go mod tidy -modfile="$tmp/go.mod"
	if $check; then go build -modfile="$tmp/go.mod" -o /dev/null ./...; fi
	for sibling in contract fixtures profiles; do
		go mod edit -dropreplace "$prefix/$sibling" "$tmp/go.mod"
	done
	# The working profiles may pin a newer contract. Only gate bump moves a pin.
	for pin in $(pins go.mod); do
		if pins "$tmp/go.mod" | grep -qF "${pin%@*}@"; then go mod edit -require "$pin" "$tmp/go.mod"; fi
	done
	# Tidy drops the checksums of replaced modules. Keep those that gate bump wrote.
	for pin in $(pins "$tmp/go.mod"); do
		grep -sF -e "${pin%@*} ${pin#*@} " -e "${pin%@*} ${pin#*@}/" go.sum >>"$tmp/go.sum" || :
	done
	LC_ALL=C sort -s -k1,1 -o "$tmp/go.sum" "$tmp/go.sum"
	if ! $check; then
		cp "$tmp/go.mod" "$tmp/go.sum" .
	elif ! { diff go.mod "$tmp/go.mod" && diff go.sum "$tmp/go.sum"; }; then
		echo "$module is untidy: run make tidy" >&2
		exit 1
	fi
done
