//go:build release

package releasecheck

import (
	"debug/buildinfo"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/lifeloop-dev/lifeloop/tools/internal/repo/repotest"
)

func checkTags(t *testing.T, origin released) {
	// A module may pin an earlier release of its sibling, so all are tagged.
	for _, module := range origin.Modules() {
		for _, version := range origin.Releases[module] {
			r := origin.Release(module, version)
			origin.Git("tag", r.Tag(), r.Listed)
		}
	}
	env, bin := strangersEnv(t, origin), t.TempDir()
	script := documented(t, origin, installPage, "insteadOf")
	run(t, bin, append(env, "GOBIN="+bin, "url=file://"+filepath.ToSlash(origin.Root)), "sh", "-ec", script)

	// outside makes a module of a stranger's, which has this main.go.
	outside := func(t *testing.T, program string) *repotest.Repo {
		user := repotest.New(t)
		user.Write("main.go", program)
		run(t, user.Root, env, "go", "mod", "init", "example.com/user")
		return user
	}

	t.Run("go install gives programs that work", func(t *testing.T) {
		assertVersions(t, origin, bin)
		runFirstUse(t, origin, bin)
		runClients(t, bin)
	})

	t.Run("each module builds alone", func(t *testing.T) {
		for _, module := range origin.Modules() {
			run(t, origin.Path(module), env, "go", "build", "./...")
		}
	})

	t.Run("the first clients work on the newest libraries", func(t *testing.T) {
		newest := map[string]string{}
		get := []string{"get"}
		for _, module := range []string{"contract", "profiles"} {
			newest[repository+"/"+module] = origin.Latest(module)
			get = append(get, repository+"/"+module+"@"+origin.Latest(module))
		}
		user, old := outside(t, "package main\n"), t.TempDir()
		clients := maps.Clone(programs)
		delete(clients, "lifeloop")
		build := []string{"build", "-o", old}
		for program, module := range clients {
			get = append(get, mainPackage(program)+"@"+origin.Releases[module][0])
			build = append(build, mainPackage(program))
		}
		run(t, user.Root, env, "go", get...)
		run(t, user.Root, env, "go", build...)

		for program, module := range clients {
			info, err := buildinfo.ReadFile(filepath.Join(old, program))
			require.NoError(t, err)
			assert.Equal(t, origin.Releases[module][0], info.Main.Version, program)
			linked := map[string]string{}
			for _, library := range info.Deps {
				linked[library.Path] = library.Version
			}
			assert.Subset(t, linked, newest, program)
		}
		require.NoError(t, os.Symlink(filepath.Join(bin, "lifeloop"), filepath.Join(old, "lifeloop")))
		runClients(t, old)
	})

	t.Run("contract links nothing else", func(t *testing.T) {
		user := outside(t, usesContract)
		run(t, user.Root, env, "sh", "-ec", documented(t, origin, installPage, "go get"))
		assert.Contains(t, user.Read("go.mod"), "/contract "+origin.Latest("contract"))
		assert.Contains(t, run(t, user.Root, env, "go", "run", "."), "session.started")
		linked := strings.Fields(run(t, user.Root, env, "go", "list", "-deps", "-f", "{{with .Module}}{{.Path}}{{end}}", repository+"/contract/..."))
		require.NotEmpty(t, linked)
		for _, module := range linked {
			assert.Equal(t, repository+"/contract", module)
		}
	})

	t.Run("a Go host imports the library", func(t *testing.T) {
		user := outside(t, usesHost)
		run(t, user.Root, env, "go", "get", repository+"/cli/host@"+origin.Latest("cli"))
		assert.Equal(t, "session.started", run(t, user.Root, env, "go", "run", "."))
	})

	t.Run("vendored fixtures are intact", func(t *testing.T) {
		user := outside(t, listsFixtures)
		run(t, user.Root, env, "go", "get", repository+"/fixtures@"+origin.Latest("fixtures"))
		run(t, user.Root, env, "go", "mod", "vendor")
		var want []string
		for _, name := range origin.tracked("fixtures/corpus") {
			sum := digest(read(t, origin.Path(name)))
			assert.Equal(t, sum, digest(read(t, user.Path("vendor/"+repository+"/"+name))), name)
			want = append(want, sum+" "+strings.TrimPrefix(name, "fixtures/corpus/"))
		}
		assert.ElementsMatch(t, want, strings.Split(run(t, user.Root, env, "go", "run", "-mod=vendor", "."), "\n"))
		t.Logf("%d files", len(want))
	})
}

// strangersEnv has no settings of git's or Go's, an empty module cache and no way
// to the network. Go gets others' modules from what the real cache has verified.
func strangersEnv(t *testing.T, origin released) []string {
	run(t, origin.Root, nil, "go", "mod", "download")
	downloads := filepath.Join(run(t, origin.Root, nil, "go", "env", "GOMODCACHE"), "cache/download")
	home := t.TempDir()
	return []string{
		"GIT_ALLOW_PROTOCOL=file", "GIT_CONFIG_GLOBAL=" + filepath.Join(home, "gitconfig"), "GOENV=" + filepath.Join(home, "goenv"),
		"GOPRIVATE=", "GONOPROXY=", "GOPROXY=file://" + filepath.ToSlash(downloads), "GOSUMDB=off",
		"GOCACHE=" + run(t, origin.Root, nil, "go", "env", "GOCACHE"),
		"GOWORK=off", "GOMODCACHE=" + t.TempDir(),
		"GOFLAGS=-modcacherw -ldflags=-s " + archiveFlags, // debug tables only slow the linker
	}
}

const usesContract = `package main

import (
	"fmt"

	"` + repository + `/contract"
)

func main() { fmt.Println(contract.Event("").Values()) }
`

const usesHost = `package main

import (
	"fmt"
	"log"
	"strings"

	"` + repository + `/cli/host"
)

func main() {
	claude, err := host.Lookup("claude")
	if err != nil {
		log.Fatal(err)
	}
	call, err := claude.Decode(strings.NewReader(` + "`" + `{"hook_event_name": "SessionStart", "session_id": "s", "source": "startup"}` + "`" + `))
	if err != nil {
		log.Fatal(err)
	}
	events, _, err := call.Events(nil)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(events[len(events)-1].Event)
}
`

const listsFixtures = `package main

import (
	"crypto/sha256"
	"fmt"
	"io/fs"
	"log"

	"` + repository + `/fixtures"
)

func main() {
	err := fs.WalkDir(fixtures.Corpus(), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		data, err := fs.ReadFile(fixtures.Corpus(), name)
		fmt.Printf("%x %s\n", sha256.Sum256(data), name)
		return err
	})
	if err != nil {
		log.Fatal(err)
	}
}
`
