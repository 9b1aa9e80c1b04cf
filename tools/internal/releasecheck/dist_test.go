//go:build release

package releasecheck

import (
	"cmp"
	"fmt"
	"strings"
)

// allInOne names the archive that has every program.
const allInOne = "lifeloop-all"

var rpmArch = map[string]string{"amd64": "x86_64", "arm64": "aarch64"}

// artifacts returns the path of each file that a build for these targets must make.
func (r released) artifacts(targets ...string) []string {
	paths := []string{r.corpus()}
	for _, target := range targets {
		paths = append(paths, r.archive(allInOne, target))
		for program := range programs {
			paths = append(paths, r.archive(program, target))
		}
		if arch, ok := strings.CutPrefix(target, "linux_"); ok {
			paths = append(paths, r.deb(arch), r.rpm(arch))
		}
	}
	return paths
}

// archive returns the path of a program's archive, or of allInOne.
func (r released) archive(name, target string) string {
	format := "tar.gz"
	if strings.HasPrefix(target, "windows") {
		format = "zip"
	}
	return r.Path(fmt.Sprintf("dist/%s_%s_%s.%s", name, r.number(cmp.Or(programs[name], "cli")), target, format))
}

func (r released) deb(arch string) string {
	return r.Path(fmt.Sprintf("dist/lifeloop_%s_%s.deb", r.number("cli"), arch))
}

func (r released) rpm(arch string) string {
	return r.Path(fmt.Sprintf("dist/lifeloop-%s-1.%s.rpm", r.number("cli"), rpmArch[arch]))
}

func (r released) corpus() string {
	return r.Path(fmt.Sprintf("dist/lifeloop-corpus_%s.tar.gz", r.number("fixtures")))
}

// number returns a module's newest version without its v.
func (r released) number(module string) string { return strings.TrimPrefix(r.Latest(module), "v") }

// tracked lists the committed files in a folder.
func (r released) tracked(folder string) []string {
	return strings.Split(strings.TrimSuffix(r.Git("ls-files", "-z", folder), "\x00"), "\x00")
}
