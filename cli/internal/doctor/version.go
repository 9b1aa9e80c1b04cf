package doctor

import (
	"context"
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"regexp"
	"strings"
	"time"

	"golang.org/x/mod/semver"

	"github.com/lifeloop-dev/lifeloop/cli/internal/harness"
	"github.com/lifeloop-dev/lifeloop/cli/internal/harness/registry"
	"github.com/lifeloop-dev/lifeloop/fixtures"
)

const versionTimeout = 10 * time.Second

type versionCheck struct {
	number   string
	findings []harness.Finding
}

// checkVersion compares a harness with the evidence for its manifest. It runs
// in the background, since a harness can take seconds to start.
func checkVersion(ctx context.Context, host registry.Host) <-chan versionCheck {
	done := make(chan versionCheck, 1)
	go func() {
		program := host.Config().Program
		path, err := exec.LookPath(program)
		if err != nil {
			done <- versionCheck{findings: []harness.Finding{{
				Code: "harness_missing", Severity: harness.Warning,
				Message: fmt.Sprintf("%s is not on PATH.", program),
				Fix:     "Put it there to have its version checked.",
			}}}
			return
		}
		number := packageVersion(path, program)
		if number == "" {
			number = askVersion(ctx, path)
		}
		done <- versionCheck{number, compareVersion(host, number, evidenceVersions(host.ID))}
	}()
	return done
}

// compareVersion takes the versions that have evidence, oldest first.
func compareVersion(host registry.Host, number string, known []string) []harness.Finding {
	finding := harness.Finding{
		Severity: harness.Warning,
		Fix:      "Check each claim on your version, with no API key:", Command: "lifeloop probe --host " + host.ID,
	}
	switch {
	case len(known) == 0:
		return nil // the manifest says that it is not conformant yet
	case number == "":
		finding.Code, finding.Message = "version_unknown", fmt.Sprintf("%s --version printed no version.", host.Config().Program)
	case semver.Compare("v"+number, known[len(known)-1]) > 0:
		finding.Code = "version_newer"
		finding.Message = fmt.Sprintf("Version %s is newer than the evidence, which is from %s.", number, known[len(known)-1][1:])
	case semver.Compare("v"+number, known[0]) < 0:
		finding.Code = "version_older"
		finding.Message = fmt.Sprintf("Version %s is older than the evidence, which starts at %s.", number, known[0][1:])
	default:
		return nil
	}
	return []harness.Finding{finding}
}

func evidenceVersions(host string) []string {
	files, _ := fs.Glob(fixtures.Corpus(), path.Join("evidence", host, "*.json")) // the pattern is sound
	versions := make([]string, len(files))
	for i, file := range files {
		versions[i] = "v" + strings.TrimSuffix(path.Base(file), ".json")
	}
	semver.Sort(versions)
	return versions
}

// packageVersion reads the version of a program that npm installed, which
// spares starting it.
func packageVersion(path, program string) string {
	dir, err := filepath.EvalSymlinks(path)
	if err != nil {
		return ""
	}
	for range 3 {
		dir = filepath.Dir(dir)
		var manifest struct {
			Version string            `json:"version"`
			Bin     map[string]string `json:"bin"`
		}
		if data, err := os.ReadFile(filepath.Join(dir, "package.json")); err == nil && json.Unmarshal(data, &manifest) == nil && manifest.Bin[program] != "" {
			return manifest.Version
		}
	}
	return ""
}

func askVersion(ctx context.Context, path string) string {
	ctx, cancel := context.WithTimeout(ctx, versionTimeout)
	defer cancel()
	cmd := exec.CommandContext(ctx, path, "--version")
	cmd.WaitDelay = time.Second
	output, _ := cmd.Output() // whatever failed, the version is unknown
	return string(regexp.MustCompile(`\d+\.\d+\.\d+(-[\w.]+)?`).Find(output))
}
