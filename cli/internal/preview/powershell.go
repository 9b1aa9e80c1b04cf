package preview

import (
	"bufio"
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/lifeloop-dev/lifeloop/cli/internal/screen"
	"github.com/lifeloop-dev/lifeloop/cli/internal/winshell"
)

// FailedPowerShell is [FailedScript] for PowerShell, where an exit would close the user's shell.
const FailedPowerShell = "throw 'The preview failed, so nothing was written.'\n"

// WritePowerShell writes a script that does what [Plan.WriteScript]'s does, in
// PowerShell 5.1 and 7. It is one line, since iex runs each line of a pipe by itself, and
// ASCII, since PowerShell decodes a pipe or a file by a code page.
func (p *Plan) WritePowerShell(out *bufio.Writer) {
	if len(p.Files) == 0 {
		fmt.Fprintln(out, say("Nothing to change."))
		return
	}
	var check, commit, clean strings.Builder
	var stage template
	for _, file := range p.Files {
		path, label := winshell.Quote(file.Path), screen.Line(file.Label())
		changed := "[IO.File]::Exists(" + path + ")"
		if file.Old != nil {
			changed = "-not " + changed + " -or " + differs(path, file.Old)
		}
		fmt.Fprintf(&check, "if (%s) { throw %s }; ", changed, winshell.Quote(label+" changed after the preview; preview again. Nothing was written."))
		if file.New == nil {
			fmt.Fprintf(&commit, "[IO.File]::Delete(%s); ", path)
			for _, dir := range p.folders(file) {
				fmt.Fprintf(&commit, "try { [IO.Directory]::Delete(%s) } catch {}; ", winshell.Quote(dir))
			}
			commit.WriteString(say("Deleted "+label) + "; ")
			continue
		}

		resolved := follow(file.Path)
		target, temp := winshell.Quote(resolved), winshell.Quote(resolved+".lifeloop")+"+$PID"
		fmt.Fprintf(&clean, "if ([IO.File]::Exists(%s)) { [IO.File]::Delete(%[1]s) }; ", temp)
		if file.Old == nil {
			fmt.Fprintf(&stage, "[void][IO.Directory]::CreateDirectory(%s); [IO.File]::Create(%s).Close(); ", winshell.Quote(filepath.Dir(resolved)), temp)
			fmt.Fprintf(&stage, "if ([IO.Path]::DirectorySeparatorChar -eq '/') { chmod %o (%s) }; ", file.Mode(), temp)
			fmt.Fprintf(&commit, "[IO.File]::Move(%s, %s); ", temp, target)
		} else {
			fmt.Fprintf(&stage, "[IO.File]::Copy(%s, %s, $true); ", target, temp)
			fmt.Fprintf(&commit, "[IO.File]::Replace(%s, %s, [NullString]::Value); ", temp, target)
		}
		fmt.Fprintf(&stage, "[IO.File]::WriteAllBytes(%s, [Convert]::FromBase64String('", temp)
		stage.insert(file.New)
		fmt.Fprint(&stage, "')); ")
		commit.WriteString(say("Wrote "+label) + "; ")
	}
	// The block keeps the preference out of the user's session.
	fmt.Fprint(out, "& { $ErrorActionPreference = 'Stop'; "+check.String()+"try { ")
	stage.render(out, func(piece []byte) []byte { return base64.StdEncoding.AppendEncode(nil, piece) })
	fmt.Fprint(out, commit.String()+"} finally { "+clean.String()+"} }\n")
}

// differs tests a file's contents. Get-FileHash is in a module, which PowerShell 5.1
// cannot load when it has inherited the module path of PowerShell 7.
func differs(path string, contents []byte) string {
	sum := sha256.Sum256(contents)
	return fmt.Sprintf("[Convert]::ToBase64String([Security.Cryptography.SHA256]::Create().ComputeHash([IO.File]::ReadAllBytes(%s))) -cne '%s'",
		path, base64.StdEncoding.EncodeToString(sum[:]))
}

func say(text string) string { return "[Console]::Error.WriteLine(" + winshell.Quote(text) + ")" }
