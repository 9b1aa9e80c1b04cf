package behavior

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/lifeloop-dev/lifeloop/tools/internal/readiness/checkout"
	"github.com/lifeloop-dev/lifeloop/tools/internal/sandbox"
)

// Assets is the fourth gate: Lifeloop shows what to install, for any client, and
// the user's files stay the user's.
var Assets = []checkout.Check{
	newTrial("nothing written", "print the change and write nothing; see docs/decisions/no-asset-writes.md", previewWritesNothing),
	newTrial("instruction files", "render only hook entries and plugins; see docs/decisions/instruction-files.md", instructionsUntouched),
	newTrial("other profiles", "render each profile from its own fields", otherProfilesRender),
}

var instructionFiles = []string{"AGENTS.md", "CLAUDE.md", "GEMINI.md", ".cursorrules", ".github/copilot-instructions.md"}

// eachInstall takes steps for each harness and scope, in a project with
// instruction files and notes.json. They are given the start of a preview's
// command line.
func (t *trial) eachInstall(ctx context.Context, steps func(box *sandbox.Sandbox, preview string)) {
	adapters := t.adapters(ctx)
	for _, a := range adapters {
		// A harness with no project scope takes the user's by default.
		for _, scope := range []string{"", " --scope user"} {
			preview := "lifeloop asset preview --host " + a.ID + scope
			t.try(ctx, preview, func(box *sandbox.Sandbox) {
				for _, name := range instructionFiles {
					box.Write(name, "The user's own words.\n")
				}
				box.Write("notes.json", `{"schema_version": "lifeloop.profile.v1", "id": "notes", "protocol": "text",
					"command": ["cat", "AGENTS.md"], "events": ["session.started", "frame.opening"]}`)
				steps(box, preview)
			})
		}
	}
	t.Detail = fmt.Sprint(len(adapters), " harnesses, 2 scopes")
}

func previewWritesNothing(ctx context.Context, t *trial) {
	t.eachInstall(ctx, func(box *sandbox.Sandbox, preview string) {
		preview += " --profile notes.json"
		wantNoWrite := func(line string, wantCode int) {
			var code int
			changed := t.changes(box, func() { _, _, code = box.Try(ctx, "", line) })
			box.Want(len(changed) == 0, line, "changed %s", strings.Join(changed, ", "))
			box.Want(code == wantCode, line, "exited %d, not %d", code, wantCode)
		}
		for _, output := range []string{"", " --diff", " --script"} {
			wantNoWrite(preview+output, 0)
		}
		wantNoWrite(preview+" --check", 1)
		wantNoWrite(strings.Replace(preview, "preview", "apply", 1), 2)
		box.Run(ctx, "", preview+" --script | sh")
		wantNoWrite(preview+" --check", 0)
		wantNoWrite(preview+" --remove", 0)
	})
}

func instructionsUntouched(ctx context.Context, t *trial) {
	t.eachInstall(ctx, func(box *sandbox.Sandbox, preview string) {
		for _, action := range []string{"", " --remove"} {
			line := preview + " --profile notes.json" + action + " --script | sh"
			changed := t.changes(box, func() { box.Run(ctx, "", line) })
			box.Want(len(changed) > 0, line, "changed nothing")
			for _, name := range changed {
				// Each harness has its own names for them, but all are prose.
				prose := slices.Contains([]string{".md", ".mdc", ".txt"}, strings.ToLower(filepath.Ext(name))) || strings.HasSuffix(name, "rules")
				box.Want(!prose, line, "has the instruction file %s as a target", name)
			}
		}
	})
}

func otherProfilesRender(ctx context.Context, t *trial) {
	t.eachInstall(ctx, func(box *sandbox.Sandbox, preview string) {
		box.Run(ctx, "", "lifeloop-fixity profile > fixity.json")
		for _, profile := range []string{"notes.json", "fixity.json"} {
			line := preview + " --profile " + profile
			var assets []struct{ Contents string }
			box.RunJSON(ctx, "", line, &assets)
			text := strings.ReplaceAll(encode(assets), filepath.ToSlash(box.Root), "")
			box.Want(strings.Contains(text, profile), line, "rendered nothing that names the profile")
			box.Want(!strings.Contains(text, "CCD") && !strings.Contains(text, "host-hook"), line, "rendered CCD's command")
		}
	})
}

// changes returns the paths in the sandbox that act made, touched or removed.
func (t *trial) changes(box *sandbox.Sandbox, act func()) []string {
	snapshot := func() map[string]string {
		states := map[string]string{}
		err := fs.WalkDir(os.DirFS(box.Root), ".", func(name string, entry fs.DirEntry, err error) error {
			if err != nil {
				return err
			}
			info, err := entry.Info()
			if err == nil {
				data, _ := os.ReadFile(box.Path(name)) // a folder has none
				states[name] = fmt.Sprintf("%v %v %x", info.Mode(), info.ModTime(), sha256.Sum256(data))
			}
			return err
		})
		t.err = errors.Join(t.err, err)
		return states
	}
	before := snapshot()
	act()
	after := snapshot()
	either := maps.Clone(before)
	maps.Copy(either, after)
	return slices.DeleteFunc(slices.Sorted(maps.Keys(either)), func(name string) bool { return before[name] == after[name] })
}
