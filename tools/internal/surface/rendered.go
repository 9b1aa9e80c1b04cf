package surface

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"path"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/lifeloop-dev/lifeloop/tools/internal/shape"
	"github.com/lifeloop-dev/lifeloop/tools/internal/surface/describe"
)

const previewCommand = "lifeloop asset preview"

// renderedHooks compares the entries that a preview installs, for each harness,
// scope and built-in profile. A harness's trust in an entry rests on its bytes.
func renderedHooks(ctx context.Context, p Pair) (Diff, error) {
	preview := cmp.Or(p.Old.command(previewCommand), &describe.Command{})
	variants := []string{"--profile " + profileFile + " --bin life$loop --state-dir state"}
	for _, name := range []string{"scope", "mode"} {
		for _, choice := range preview.Flag(name).Choices {
			variants = append(variants, fmt.Sprintf("--profile %s --%s %s", profileFile, name, choice))
		}
	}
	builtins, _ := fs.Glob(os.DirFS(p.Old.tree.Root), "profiles/builtin/*.json") // the pattern is valid
	for _, file := range builtins {
		variants = append(variants, "--profile "+strings.TrimSuffix(path.Base(file), ".json"))
	}
	return compareFacts(p, func(s *Side, seen facts) error {
		box := s.newProject(ctx)
		for _, host := range preview.Flag("host").Choices {
			for _, variant := range variants {
				line := fmt.Sprintf("%s --host %s %s", previewCommand, host, variant)
				seen.addAssets(line, box.run(ctx, nil, strings.Fields(line)...))
			}
		}
		return box.err
	})
}

func (f facts) addAssets(line string, ran run) {
	var assets []struct {
		Path     string `json:"relative_path"`
		Contents string `json:"contents"`
	}
	if ran.Code != 0 || json.Unmarshal([]byte(ran.Stdout), &assets) != nil {
		return
	}
	for _, asset := range assets {
		name := line + " renders " + asset.Path
		f[name] = ""
		var settings any
		switch ext := path.Ext(asset.Path); {
		case json.Unmarshal([]byte(asset.Contents), &settings) == nil:
		case ext == ".yaml" && yaml.Unmarshal([]byte(asset.Contents), &settings) == nil:
		case ext == ".js" || ext == ".mjs":
			settings = bridgeSettings(asset.Contents)
		default:
			settings = asset.Contents
		}
		// A list of names may grow, but a command's arguments are one value.
		shape.Walk("", settings, func(path string, value any) {
			if isScalar(value) || strings.HasSuffix(path, ".command") {
				f[fmt.Sprintf("%s %q", at(name, strings.TrimSuffix(path, "[]")), fmt.Sprint(value))] = ""
			}
		})
	}
}

// bridgeSettings returns the object in a bridge that holds its command. The
// code around it is free to change.
func bridgeSettings(code string) any {
	var settings any
	for line := range strings.Lines(code) {
		if i := strings.Index(line, `{"`); i >= 0 && strings.Contains(line, profileFile) {
			_ = json.NewDecoder(strings.NewReader(line[i:])).Decode(&settings) // else it stays nil, and differs
		}
	}
	return settings
}
