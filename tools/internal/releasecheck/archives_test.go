//go:build release

package releasecheck

import (
	"bytes"
	"debug/buildinfo"
	"debug/elf"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/lifeloop-dev/lifeloop/tools/internal/release"
	"github.com/lifeloop-dev/lifeloop/tools/internal/repo/repotest"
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

func TestArchives(t *testing.T) {
	targets := []string{"linux_amd64", "linux_arm64", "darwin_amd64", "darwin_arm64", "windows_amd64", "windows_arm64"}
	var only []string
	if testing.Short() {
		targets, only = []string{host}, []string{host}
	}
	source := freshClone(t, workTree(t))
	run(t, source.Root, nil, "scripts/archives.sh", only...)

	bin := t.TempDir()
	for program := range programs {
		require.NoError(t, os.WriteFile(filepath.Join(bin, program), unpack(t, archive(t, source, program, host))[program].data, 0o700))
	}

	t.Run("each is whole and has its checksum", func(t *testing.T) {
		var sums []string
		for _, target := range targets {
			for program := range programs {
				path := archive(t, source, program, target)
				sums = append(sums, digest(read(t, path))+"  "+filepath.Base(path))
				inspect(t, path, program, target)
			}
		}
		assert.ElementsMatch(t, sums, strings.Split(strings.TrimSpace(source.Read("dist/checksums.txt")), "\n"))
	})

	t.Run("each has its module's version", func(t *testing.T) {
		releases, err := release.ReadFile(source.Root)
		require.NoError(t, err)
		for program, module := range programs {
			version := reportedVersion(t, filepath.Join(bin, program))
			if latest := releases.Latest(module); latest != "" {
				assert.Equal(t, latest, version, program)
			}
			for _, target := range targets {
				assert.Contains(t, filepath.Base(archive(t, source, program, target)), "_"+version[1:]+"_")
			}
		}
	})

	t.Run("the programs run the main job outside the checkout", func(t *testing.T) { runMainJob(t, bin) })

	t.Run("the install receipt holds in a second build", func(t *testing.T) {
		path, program := archive(t, source, "lifeloop", host), filepath.Join(bin, "lifeloop")
		var reported struct{ Commit string }
		require.NoError(t, json.Unmarshal([]byte(run(t, bin, nil, program, "version", "--json")), &reported))
		receipt := installReceipt{filepath.Base(path), digest(read(t, path)), digest(read(t, program)), reported.Commit, source.Git("rev-parse", "HEAD")}
		text, err := json.MarshalIndent(receipt, "", "  ")
		require.NoError(t, err)
		t.Logf("install receipt:\n%s", text)
		require.Equal(t, receipt.SourceCommit, receipt.ReportedCommit)

		// A shared build cache would hand back the first build's bytes.
		again := freshClone(t, source.Repo)
		again.Git("checkout", "--quiet", "--detach", receipt.ReportedCommit)
		again.Git("tag", "v99.0.0")
		run(t, again.Root, []string{"GOCACHE=" + t.TempDir(), "TZ=Asia/Tokyo"}, "scripts/archives.sh", host)
		assert.Equal(t, receipt.BinarySHA256, digest(unpack(t, archive(t, again, "lifeloop", host))["lifeloop"].data))
		for program := range programs {
			assert.Equal(t, digest(read(t, archive(t, source, program, host))), digest(read(t, archive(t, again, program, host))), program)
		}
	})
}

// archive returns the path of a program's one archive for a target.
func archive(t *testing.T, built *repotest.Repo, program, target string) string {
	t.Helper()
	found, err := filepath.Glob(built.Path(fmt.Sprintf("dist/%s_*_%s.*", program, target)))
	require.NoError(t, err)
	require.Len(t, found, 1, "archives of %s for %s", program, target)
	return found[0]
}

// inspect checks an archive without running anything in it.
func inspect(t *testing.T, path, program, target string) {
	files, binary := unpack(t, path), program
	goos, goarch, _ := strings.Cut(target, "_")
	if goos == "windows" {
		binary += ".exe"
	}
	for _, shell := range []string{"bash", "zsh", "fish", "ps1"} {
		assert.Contains(t, string(files["completions/"+program+"."+shell].data), "completion", "%s for %s", path, shell)
	}
	assert.NotEmpty(t, files["LICENSE"].data, path)
	assert.Contains(t, string(files["NOTICES"].data), "spf13/cobra", path)
	assert.EqualValues(t, 0o755, files[binary].mode.Perm(), path)

	contents := bytes.NewReader(files[binary].data)
	info, err := buildinfo.Read(contents)
	require.NoError(t, err, path)
	assert.Equal(t, repository+"/"+programs[program]+"/cmd/"+program, info.Path)
	var settings []string
	for _, setting := range info.Settings {
		settings = append(settings, setting.Key+"="+setting.Value)
	}
	assert.Subset(t, settings, []string{"GOOS=" + goos, "GOARCH=" + goarch, "CGO_ENABLED=0", "-trimpath=true"}, path)
	if goos == "linux" {
		file, err := elf.NewFile(contents)
		require.NoError(t, err, path)
		assert.False(t, slices.ContainsFunc(file.Progs, func(p *elf.Prog) bool { return p.Type == elf.PT_INTERP }), "%s is not static", path)
	}
}
