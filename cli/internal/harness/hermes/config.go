package hermes

import (
	"errors"
	"path/filepath"
	"runtime"

	"github.com/lifeloop-dev/lifeloop/cli/internal/harness"
	"github.com/lifeloop-dev/lifeloop/contract"
	"github.com/lifeloop-dev/lifeloop/profiles/asset"
)

// Config returns how Lifeloop is installed in Hermes Agent, which has no
// project settings and runs commands with no shell.
func Config() *harness.Config {
	return &harness.Config{
		Program:   "hermes",
		Scopes:    []harness.Scope{harness.ScopeUser},
		Installer: harness.Settings{Host: "hermes", File: settingsFile, Layout: asset.Layout{Format: asset.YAML}},
		Pins:      true,
		Check:     check,
		Note:      "Hermes reads its hooks when it starts, so restart it.",
	}
}

const homeVariable = "HERMES_HOME"

func home(place harness.Place) string {
	if runtime.GOOS == "windows" && place.Getenv(homeVariable) == "" {
		return filepath.Join(place.Dir("LOCALAPPDATA", "AppData", "Local"), "hermes")
	}
	return place.Dir(homeVariable, ".hermes")
}

func settingsFile(place harness.Place) string { return filepath.Join(home(place), "config.yaml") }

// readConfig passes over a value of another type, as `model: NAME` is.
func readConfig[T options | sizes](draft *harness.Draft, path string, into *T) error {
	file, err := draft.Read(path)
	if err != nil {
		return err
	}
	if err := asset.DecodeYAML(file, into); errors.Is(err, contract.ErrUnreadable) {
		return err
	}
	return nil
}
