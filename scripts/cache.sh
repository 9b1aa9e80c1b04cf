# Sourced by the other scripts: installs pinned tools into the cache folder, once.

cache=${LIFELOOP_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/lifeloop}

# conda_tool FOLDER PROGRAM SPEC puts a conda-forge program on PATH.
conda_tool() {
	if [ ! -x "$cache/$1/bin/$2" ]; then
		command -v micromamba >/dev/null || {
			echo "$2 is installed from conda-forge with micromamba, which is not on PATH" >&2
			exit 1
		}
		micromamba create -y -q -p "$cache/$1" -c conda-forge "$3" >&2
	fi
	PATH=$cache/$1/bin:$PATH
}

# npm_tool FOLDER PACKAGE... puts the programs of npm packages on PATH.
npm_tool() {
	npm_folder=$cache/npm/$1
	shift
	conda_tool node node 'nodejs>=24.16,<25'
	if [ ! -f "$npm_folder/package-lock.json" ]; then
		npm install --no-audit --no-fund --loglevel=error --prefix "$npm_folder" "$@" >&2
	fi
	PATH=$npm_folder/node_modules/.bin:$PATH
}
