package probe

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/lifeloop-dev/lifeloop/cli/internal/scratch"
	"github.com/lifeloop-dev/lifeloop/cli/internal/standin"
)

// A Sandbox is a throwaway home and project for one harness, with a clean
// environment and a stand-in model. It touches none of the user's files.
type Sandbox struct {
	scratch.Space

	Model *standin.Server
	// Version is the harness's version, such as "0.169.0".
	Version string
	// Session is the recipe's own note of the session to resume.
	Session string

	host    string
	recipe  *Recipe
	program string
	stop    func() // of the running server
}

// A Site says where a sandbox gets its programs, and where its project is.
type Site struct {
	// Lifeloop is the absolute path of the lifeloop binary.
	Lifeloop string
	// Path is the PATH of the sandbox, after Bin.
	Path string
	// Project is a folder to use as the project; by default a new one.
	Project string
}

// Open makes a sandbox for the harness that is on PATH. The caller closes it.
func Open(ctx context.Context, host string, recipe *Recipe, site Site) (*Sandbox, error) {
	program, err := exec.LookPath(recipe.Program)
	if err != nil {
		return nil, fmt.Errorf("%s is not installed: no %q on PATH; install it with: npm install -g %s",
			host, recipe.Program, recipe.Package)
	}
	space, err := scratch.New(ctx, site.Path, site.Project)
	if err != nil {
		return nil, err
	}
	box := &Sandbox{Space: *space, host: host, recipe: recipe, program: program}
	if err := box.setUp(ctx, site.Lifeloop); err != nil {
		return nil, errors.Join(err, box.Close())
	}
	return box, nil
}

// setUp puts lifeloop on PATH, starts the model, and points the harness at it.
func (box *Sandbox) setUp(ctx context.Context, lifeloop string) error {
	if err := os.Symlink(lifeloop, filepath.Join(box.Bin, "lifeloop")); err != nil {
		return err
	}
	out, err := box.Run(ctx, box.Project, "--version")
	if err != nil {
		return err
	}
	if box.Version = regexp.MustCompile(`\d+\.\d+\.\d+([\w.-]*\w)?`).FindString(out.Stdout); box.Version == "" {
		return fmt.Errorf("%s --version printed no version: %q", box.program, out.Stdout)
	}
	if box.Model, err = standin.Start(box.recipe.Dialect, box.recipe.Aside); err != nil {
		return err
	}
	return box.recipe.Setup(box)
}

// Close ends the sandbox's processes and removes its folders.
func (box *Sandbox) Close() error {
	box.Stop()
	var err error
	if box.Model != nil {
		err = box.Model.Close()
	}
	return errors.Join(err, box.Remove())
}

// Setenv sets variables, each given as NAME=value.
func (box *Sandbox) Setenv(pairs ...string) { box.Env = append(box.Env, pairs...) }

// WriteFile writes a file at a slash-separated path below the home.
func (box *Sandbox) WriteFile(path, text string) error {
	path = filepath.Join(box.Home, filepath.FromSlash(path))
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	return os.WriteFile(path, []byte(text), 0o600)
}

// Install runs what "lifeloop asset preview --script" prints for a profile, as
// an operator does. More flags for the preview may follow.
func (box *Sandbox) Install(ctx context.Context, profile string, flags ...string) error {
	box.Stop()
	args := []string{"asset", "preview", "--host", box.host, "--profile", profile, "--script"}
	if box.recipe.Scope != "" {
		args = append(args, "--scope", box.recipe.Scope)
	}
	script, err := box.run(ctx, box.Project, filepath.Join(box.Bin, "lifeloop"), append(args, flags...)...)
	if err != nil {
		return err
	}
	shell := box.command(ctx, box.Project, "sh")
	shell.Stdin = strings.NewReader(script.Stdout)
	_, err = box.wait(ctx, shell)
	return err
}

// Trust lets the installed hooks run, in this sandbox's home only.
func (box *Sandbox) Trust(ctx context.Context) error {
	if box.recipe.Trust == nil {
		return nil
	}
	return box.recipe.Trust(ctx, box)
}

// Turn runs one turn, in the project unless it names a folder.
func (box *Sandbox) Turn(ctx context.Context, turn Turn) (Output, error) {
	if err := box.serve(ctx); err != nil {
		return Output{}, err
	}
	if turn.Dir == "" {
		turn.Dir = box.Project
	}
	if turn.Asks {
		return box.recipe.Asking(ctx, box, turn)
	}
	return box.recipe.Turn(ctx, box, turn)
}

// Compact makes the harness compact the latest session, which ran in dir.
func (box *Sandbox) Compact(ctx context.Context, dir string) (Output, error) {
	if err := box.serve(ctx); err != nil {
		return Output{}, err
	}
	return box.recipe.Compact(ctx, box, dir)
}

func (box *Sandbox) serve(ctx context.Context) (err error) {
	if box.recipe.Serve != nil && box.stop == nil {
		box.stop, err = box.recipe.Serve(ctx, box)
	}
	return err
}

// Stop stops the harness's server, if one is running. The next turn starts it.
func (box *Sandbox) Stop() {
	if box.stop != nil {
		box.stop()
		box.stop = nil
	}
}
