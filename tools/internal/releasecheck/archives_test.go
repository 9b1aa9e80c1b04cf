//go:build release

package releasecheck

import (
	"bytes"
	"encoding/json"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"debug/buildinfo"
	"debug/elf"
)

const host = runtime.GOOS + "_" + runtime.GOARCH

// An installReceipt ties an installed binary to the source that it came from.
type installReceipt struct {
	Archive        string `json:"archive"`
	ArchiveSHA256  string `json:"archive_sha256"`
	BinarySHA256   string `json:"binary_sha256"`
	ReportedCommit string `json:"reported_commit"`
	SourceCommit   string `json:"source_commit"`
}

func checkArchives(t *testing.T, source released) {
	targets := []string{"linux_amd64", "linux_arm64", "darwin_amd64", "darwin_arm64", "windows_amd64", "windows_arm64"}
	var only []string
	if testing.Short() {
		targets, only = []string{host}, []string{host}
	}
	run(t, source.Root, nil, "scripts/archives.sh", only...)

	t.Run("each file has its version and checksum", func(t *testing.T) {
		var sums []string
		for _, path := range source.artifacts(targets...) {
			sums = append(sums, digest(read(t, path))+"  "+filepath.Base(path))
		}
		assert.ElementsMatch(t, sums, strings.Split(strings.TrimSpace(source.Read("dist/checksums.txt")), "\n"))
	})

	for _, target := range targets {
		t.Run(target+" is whole", func(t *testing.T) {
			all := unpack(t, source.archive(allInOne, target))
			inspectArchives(t, source, target, all)
			if arch, ok := strings.CutPrefix(target, "linux_"); ok {
				inspectPackages(t, source, arch, all)
			}
		})
	}

	t.Run("the corpus has what its index lists", func(t *testing.T) { inspectCorpus(t, source) })
	t.Run("the deb installs, works and goes", func(t *testing.T) { installDeb(t, source) })

	t.Run("the archive installs and works", func(t *testing.T) {
		home, path := t.TempDir(), source.archive(allInOne, host)
		require.NoError(t, os.Symlink(path, filepath.Join(home, filepath.Base(path))))
		script := strings.ReplaceAll(documented(t, source, installPage, allInOne), "linux_amd64", host)
		run(t, home, []string{"HOME=" + home}, "sh", "-ec", script)
		bin := filepath.Join(home, ".local/bin")
		assertVersions(t, source, bin)
		runFirstUse(t, source, bin)
		runExample(t, bin, filepath.Join(home, "lifeloop/examples"))
		runClients(t, bin)
	})

	t.Run("the install receipt holds in a second build", func(t *testing.T) {
		path, program := source.archive("lifeloop", host), filepath.Join(t.TempDir(), "lifeloop")
		require.NoError(t, os.WriteFile(program, unpack(t, path)["lifeloop"].data, 0o700))
		var reported struct{ Commit string }
		require.NoError(t, json.Unmarshal([]byte(run(t, t.TempDir(), nil, program, "version", "--json")), &reported))
		receipt := installReceipt{filepath.Base(path), digest(read(t, path)), digest(read(t, program)), reported.Commit, source.Git("rev-parse", "HEAD")}
		text, err := json.MarshalIndent(receipt, "", "  ")
		require.NoError(t, err)
		t.Logf("install receipt:\n%s", text)
		require.Equal(t, receipt.SourceCommit, receipt.ReportedCommit)

		// A shared build cache would hand back the first build's bytes.
		again := released{freshClone(t, source.Repo.Repo), source.History}
		again.Git("checkout", "--quiet", "--detach", receipt.ReportedCommit)
		again.Git("tag", "v99.0.0")
		run(t, again.Root, []string{"GOCACHE=" + t.TempDir(), "TZ=Asia/Tokyo"}, "sh", "-c", "umask 077 && scripts/archives.sh "+host)
		for _, first := range source.artifacts(host) {
			name := filepath.Base(first)
			assert.Equal(t, digest(read(t, first)), digest(read(t, again.Path("dist/"+name))), name)
		}
	})
}

// inspectArchives checks a target's archives without running anything in them.
// The one with all programs must hold the same files as the others.
func inspectArchives(t *testing.T, source released, target string, all map[string]member) {
	want := map[string]member{"NOTICES": all["NOTICES"]}
	for _, name := range append(source.tracked("examples"), "README.md", "LICENSE") {
		want[name] = member{0o644, read(t, source.Path(name))}
	}
	for program := range programs {
		files, binary := unpack(t, source.archive(program, target)), program
		if strings.HasPrefix(target, "windows") {
			binary += ".exe"
		}
		names := []string{binary, "LICENSE", "NOTICES"}
		for _, shell := range []string{"bash", "zsh", "fish", "ps1"} {
			name := "completions/" + program + "." + shell
			assert.Contains(t, string(files[name].data), "completion", name)
			names = append(names, name)
		}
		assert.ElementsMatch(t, names, slices.Collect(maps.Keys(files)))
		assert.Equal(t, want["LICENSE"], files["LICENSE"], program)
		assert.EqualValues(t, 0o755, files[binary].mode, binary)

		info := inspectProgram(t, files[binary].data, program, target)
		assertNotices(t, info, files["NOTICES"].data)
		assertNotices(t, info, all["NOTICES"].data)
		delete(files, "NOTICES")
		maps.Copy(want, files)
	}
	assert.Equal(t, listing(want), listing(all))
}

func inspectProgram(t *testing.T, binary []byte, program, target string) *buildinfo.BuildInfo {
	goos, goarch, _ := strings.Cut(target, "_")
	contents := bytes.NewReader(binary)
	info, err := buildinfo.Read(contents)
	require.NoError(t, err, program)
	assert.Equal(t, mainPackage(program), info.Path)
	var settings []string
	for _, setting := range info.Settings {
		settings = append(settings, setting.Key+"="+setting.Value)
	}
	assert.Subset(t, settings, []string{"GOOS=" + goos, "GOARCH=" + goarch, "CGO_ENABLED=0", "-trimpath=true"}, program)
	if goos == "linux" {
		file, err := elf.NewFile(contents)
		require.NoError(t, err, program)
		assert.False(t, slices.ContainsFunc(file.Progs, func(p *elf.Prog) bool { return p.Type == elf.PT_INTERP }), "%s is not static", program)
	}
	return info
}

// assertNotices looks for the licence of Go, and of each library that a program links.
func assertNotices(t *testing.T, info *buildinfo.BuildInfo, notices []byte) {
	assert.Regexp(t, `==> Go <==\s+Copyright .* The Go Authors`, string(notices), info.Path)
	for _, library := range info.Deps {
		if !strings.HasPrefix(library.Path, repository) {
			assert.Contains(t, string(notices), "==> "+library.Path+" <==", info.Path)
		}
	}
}

func inspectCorpus(t *testing.T, source released) {
	files := unpack(t, source.corpus())
	want := map[string]member{
		"LICENSE":   {0o644, read(t, source.Path("LICENSE"))},
		"README.md": {0o644, read(t, source.Path("docs/fixtures.md"))},
	}
	for _, name := range source.tracked("fixtures/corpus") {
		want[strings.TrimPrefix(name, "fixtures/")] = member{0o644, read(t, source.Path(name))}
	}
	assert.Equal(t, listing(want), listing(files))

	var index struct{ Files []struct{ Path string } }
	require.NoError(t, json.Unmarshal(files["corpus/index.json"].data, &index))
	listed := []string{"corpus/index.json"}
	for _, file := range index.Files {
		listed = append(listed, "corpus/"+file.Path)
	}
	packed := slices.DeleteFunc(slices.Collect(maps.Keys(files)), func(name string) bool { return filepath.Ext(name) != ".json" })
	assert.ElementsMatch(t, listed, packed)
}
