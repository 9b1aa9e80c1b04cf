package doctor

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"

	"github.com/kballard/go-shellquote"

	"github.com/lifeloop-dev/lifeloop/cli/internal/harness"
	"github.com/lifeloop-dev/lifeloop/cli/internal/ledger"
	"github.com/lifeloop-dev/lifeloop/cli/internal/retention"
)

// The stretch of a project's ledgers that is searched for damage.
const (
	checkedSessions = 5
	checkedLines    = 200
)

// A state is a state folder whose listings are each made once, since one costs
// more than all else that doctor does.
type state struct {
	ledger.Store
	listed map[string][]ledger.Session
}

func openState(dir string) *state {
	return &state{ledger.Store{Dir: dir}, map[string][]ledger.Session{}}
}

// sessions lists those of a folder's project, or with no folder all of them.
func (s *state) sessions(dir string) (sessions []ledger.Session, err error) {
	sessions, ok := s.listed[dir]
	switch {
	case ok:
	case dir == "":
		sessions, err = s.Sessions()
	default:
		sessions, err = s.Around(dir).Sessions()
	}
	if err == nil {
		s.listed[dir] = sessions
	}
	return slices.Clone(sessions), err
}

// checkLedger finds a state folder that takes no receipts, or has lost some.
func checkLedger(store *state, workDir string) []harness.Finding {
	// Any session's folder will do to find the one that holds them all.
	if finding, bad := checkWritable(filepath.Dir(store.Session("", "").Dir())); bad {
		return []harness.Finding{finding}
	}
	sessions, err := store.sessions(workDir)
	if err != nil {
		return []harness.Finding{{
			Code: "ledger_damaged", Severity: harness.Broken,
			Message: fmt.Sprintf("The ledger cannot be listed: %v.", err), Fix: "Mend or delete that folder.",
		}}
	}
	var findings []harness.Finding
	for _, session := range sessions[max(0, len(sessions)-checkedSessions):] {
		if finding, bad := checkWritable(session.Dir()); bad {
			findings = append(findings, finding)
		} else if err := damage(session); errors.Is(err, ledger.ErrNewer) {
			findings = append(findings, harness.Finding{
				Code: "ledger_newer", Severity: harness.Warning,
				Message: fmt.Sprintf("A receipt cannot be read: %v.", err), Fix: "Use the lifeloop that the hooks run.",
			})
		} else if err != nil {
			findings = append(findings, harness.Finding{
				Code: "ledger_damaged", Severity: harness.Warning,
				Message: fmt.Sprintf("Receipts were lost: %v.", err),
				Fix:     "New ones are still written. Once that session is over, you can delete it:",
				Command: shellquote.Join("rm", "-r", session.Dir()),
			})
		}
	}
	return findings
}

// checkRetention finds a setting that stops the background prune, whose errors
// nobody sees.
func checkRetention() []harness.Finding {
	if _, err := retention.Age(); err != nil {
		return []harness.Finding{{
			Code: "retention_invalid", Severity: harness.Warning,
			Message: fmt.Sprintf("Nothing is pruned: %v.", err), Fix: "Mend or unset it where the harness starts.",
		}}
	}
	return nil
}

// damage finds a line that cannot be read, or a gap in the numbers.
func damage(session ledger.Session) error {
	var next uint64
	checked := 0
	for entry, err := range session.Latest("") {
		if err != nil {
			return err
		}
		if number := entry.Receipt.Sequence; number != nil {
			if next > *number+1 {
				return fmt.Errorf("%s has none between numbers %d and %d", session.Dir(), *number, next)
			}
			next = *number
		}
		if checked++; checked == checkedLines {
			break
		}
	}
	return nil
}

// checkWritable asks whether a folder could be written to, or else made.
func checkWritable(dir string) (finding harness.Finding, bad bool) {
	info, err := os.Stat(dir)
	for err != nil && dir != filepath.Dir(dir) {
		dir = filepath.Dir(dir)
		info, err = os.Stat(dir)
	}
	if err == nil && !info.IsDir() {
		err = errors.New("it is not a folder")
	} else if err == nil {
		err = writable(dir)
	}
	if err == nil {
		return finding, false
	}
	finding = harness.Finding{
		Code: "ledger_unwritable", Severity: harness.Broken,
		Message: fmt.Sprintf("Receipts and session state cannot be written in %s: %v.", dir, err),
		Fix:     "Mend that, or set LIFELOOP_STATE_DIR to another folder.",
	}
	if errors.Is(err, os.ErrPermission) && runtime.GOOS != "windows" { // which has no chmod
		finding.Fix, finding.Command = "Set LIFELOOP_STATE_DIR to another folder, or run:", shellquote.Join("chmod", "u+rwx", dir)
	}
	return finding, true
}
