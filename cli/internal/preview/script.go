package preview

import (
	"bufio"
	"bytes"
	"fmt"
	"hash/crc32"
	"math/bits"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/lifeloop-dev/lifeloop/cli/internal/screen"
)

// FailedScript stands for the script of a preview that failed, so that the
// shell at the other end of the pipe fails too.
const FailedScript = "exit 1\n"

// WriteScript writes a POSIX script that makes the changes. It is one group, which
// a shell reads whole before it runs any of it. It checks every file, then
// writes each beside its target, and only then moves them into place.
func (p *Plan) WriteScript(out *bufio.Writer) {
	if len(p.Files) == 0 {
		fmt.Fprint(out, "{\necho 'Nothing to change.' >&2\n}\n")
		return
	}
	var check, commit strings.Builder
	var stage template
	var staged []string
	for _, file := range p.Files {
		path, label := quote(file.Path), screen.Line(file.Label())
		if file.Old == nil {
			fmt.Fprintf(&check, "[ ! -e %s ] || changed %s\n", path, quote(label))
		} else {
			fmt.Fprintf(&check, "[ \"$(cksum < %s | tr -s ' \\t' ' ')\" = '%d %d' ] || changed %s\n", path, cksum(file.Old), len(file.Old), quote(label))
		}
		if file.New == nil {
			fmt.Fprintf(&commit, "rm %s\n", path)
			for _, dir := range p.folders(file) {
				fmt.Fprintf(&commit, "rmdir %s 2>/dev/null || :\n", quote(dir))
			}
			fmt.Fprintf(&commit, "say %s\n", quote("Deleted "+label))
			continue
		}

		target := follow(file.Path)
		temp := quote(target+".lifeloop") + "$$"
		staged = append(staged, temp)
		if file.Old == nil {
			fmt.Fprintf(&stage, "mkdir -p %s\n: > %s\nchmod %o %[2]s\n", quote(filepath.Dir(target)), temp, file.Mode())
		} else {
			fmt.Fprintf(&stage, "cp -p %s %s\n", quote(target), temp)
		}
		stage.WriteString("printf %s '")
		stage.insert(file.New)
		fmt.Fprintf(&stage, "' > %s\n", temp)
		fmt.Fprintf(&commit, "mv -f %s %s\nsay %s\n", temp, quote(target), quote("Wrote "+label))
	}
	_, _ = out.WriteString(`{
set -e
say() { printf '%s\n' "$1" >&2; }
changed() { say "$1 changed after the preview; preview again. Nothing was written."; exit 1; }
clean() { rm -f ` + strings.Join(staged, " ") + `; }
` + check.String() + "trap clean EXIT\n")
	stage.render(out, func(piece []byte) []byte { return bytes.ReplaceAll(piece, []byte("'"), []byte(`'\''`)) })
	fmt.Fprint(out, commit.String()+"}\n")
}

// quote always uses single quotes, which keep a file's lines readable.
func quote(text string) string { return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'" }

// follow returns the file that a link leads to, even if it is yet to be made.
func follow(path string) string {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		return target
	}
	target, err := os.Readlink(path)
	if err != nil {
		return path
	}
	if dir, err := filepath.EvalSymlinks(filepath.Dir(path)); err == nil && !filepath.IsAbs(target) {
		target = filepath.Join(dir, target)
	}
	return follow(target) // the draft has refused a loop of links
}

// cksum is the sum that cksum prints, the only one that POSIX promises: CRC-32
// over the data and its length, with the bits in the other order.
func cksum(data []byte) uint32 {
	sum := ^uint32(0)
	reversed := make([]byte, 0, pieceBytes)
	for piece := range slices.Chunk(data, pieceBytes) {
		for _, b := range piece {
			reversed = append(reversed, bits.Reverse8(b))
		}
		sum, reversed = crc32.Update(sum, crc32.IEEETable, reversed), reversed[:0]
	}
	for size := len(data); size > 0; size >>= 8 {
		reversed = append(reversed, bits.Reverse8(byte(size)))
	}
	return bits.Reverse32(crc32.Update(sum, crc32.IEEETable, reversed))
}
