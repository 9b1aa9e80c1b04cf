//go:build release

package releasecheck

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kballard/go-shellquote"
)

const packagedDocs = "usr/share/doc/lifeloop/"

// inspectPackages checks that the deb and the rpm have the files of the archive
// all, where each kind of system looks for them.
func inspectPackages(t *testing.T, source released, arch string, all map[string]member) {
	layout := func(zshFolder string) map[string]member {
		files := map[string]member{}
		for _, name := range append(source.tracked("examples"), "README.md") {
			files[packagedDocs+name] = all[name]
		}
		for program := range programs {
			completions := "completions/" + program
			files["usr/bin/"+program] = all[program]
			files["usr/share/bash-completion/completions/"+program] = all[completions+".bash"]
			files["usr/share/fish/vendor_completions.d/"+program+".fish"] = all[completions+".fish"]
			files["usr/share/zsh/"+zshFolder+"/_"+program] = all[completions+".zsh"]
		}
		return files
	}

	want := layout("site-functions")
	want["usr/share/licenses/lifeloop/LICENSE"] = all["LICENSE"]
	want["usr/share/licenses/lifeloop/NOTICES"] = all["NOTICES"]
	tags, files := unpackRPM(t, source.rpm(arch))
	assert.Equal(t, listing(want), listing(files), "rpm")
	assert.Subset(t, tags, map[uint32]string{
		rpmName: "lifeloop", rpmVersion: source.number("cli"), rpmArchitecture: rpmArch[arch], rpmBuildHost: "localhost",
	})

	t.Run("deb", func(t *testing.T) {
		needDpkg(t)
		want := layout("vendor-completions")
		want[packagedDocs+"copyright"] = member{0o644, slices.Concat(all["LICENSE"].data, []byte("\n"), all["NOTICES"].data)}
		path, tree := source.deb(arch), filepath.Join(t.TempDir(), "data.tar")
		run(t, source.Root, nil, "sh", "-c", `dpkg-deb --fsys-tarfile "$0" > "$1"`, path, tree)
		assert.Equal(t, listing(want), listing(untar(t, bytes.NewReader(read(t, tree)))))
		fields := run(t, source.Root, nil, "dpkg-deb", "--show", "--showformat=${Package} ${Version} ${Architecture}", path)
		assert.Equal(t, "lifeloop "+source.number("cli")+" "+arch, fields)
	})
}

// installDeb has dpkg install into a root of its own, so this machine is unchanged.
func installDeb(t *testing.T, source released) {
	needDpkg(t)
	root := t.TempDir()
	require.NoError(t, os.MkdirAll(filepath.Join(root, "var/lib/dpkg"), 0o700))
	// A container's dpkg is often set to leave out /usr/share/doc.
	private := "dpkg " + shellquote.Join("--root="+root, "--log="+os.DevNull, "--force-not-root", "--force-bad-path", "--path-include=*")
	dpkg := func(args string) {
		require.Contains(t, source.Read(installPage), "sudo dpkg "+args)
		run(t, source.Path("dist"), nil, "sh", "-c", private+" "+strings.ReplaceAll(args, "amd64", runtime.GOARCH))
	}

	dpkg("-i lifeloop_*_amd64.deb")
	bin := filepath.Join(root, "usr/bin")
	runFirstUse(t, source, bin)
	runExample(t, bin, filepath.Join(root, packagedDocs, "examples"))

	dpkg("-r lifeloop")
	assert.NoDirExists(t, filepath.Join(root, "usr"))
}

// needDpkg skips a test only off Linux, so that CI cannot pass without it.
func needDpkg(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("a deb is checked on Linux")
	}
	_, err := exec.LookPath("dpkg")
	require.NoError(t, err, "install dpkg to check the deb")
}
