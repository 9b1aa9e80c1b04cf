#!/bin/sh
# Lints the plugin bridges, and checks their formatting and their JSDoc types.
# With --write, it first formats them.
set -eu
cd "$(dirname "$0")/.."
. scripts/cache.sh
biome=2.6.11 typescript=7.1.2 node_types=24.19.3
npm_tool "lint-$biome-$typescript-$node_types" \
	"@biomejs/biome@$biome" "typescript@$typescript" "@types/node@$node_types"

cd cli/internal/harness
biome check --error-on-warnings --line-width=120 "$@" ./*/*.js
tsc --noEmit --allowJs --checkJs --strict --skipLibCheck --target es2023 --module preserve \
	--typeRoots "$npm_folder/node_modules/@types" --types node ./*/*.js
