package command

import (
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"golang.org/x/term"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/lifeloop-dev/lifeloop/clients/ccd/internal/handoff"
	"github.com/lifeloop-dev/lifeloop/profiles/clientkit"
)

// maxStdinBytes leaves room for what decoding and redaction take out of a note.
const maxStdinBytes = 16 * handoff.MaxNoteBytes

func newWriteCommand(at *place) *cobra.Command {
	var goal, session string
	cmd := &cobra.Command{
		Use:   "write [NOTE]",
		Short: "Add a note to the handoff, or set its goal",
		Long: fmt.Sprintf(`Add a note of up to %d bytes. It is read from stdin if NOTE is "-", or if
neither NOTE nor --goal is given. Secrets in it are redacted.`, handoff.MaxNoteBytes),
		Example: `  lifeloop-ccd handoff write 'The parser is done. Next: wire it into the CLI.'
  lifeloop-ccd handoff write --goal 'Ship the CSV importer'
  lifeloop-ccd handoff write < note.md`,
		ValidArgsFunction: cobra.NoFileCompletions,
	}
	cmd.Flags().StringVar(&goal, "goal", "", "set the goal to this `text`, which no prompt replaces")
	cmd.Flags().StringVar(&session, "session", "", "the `key` of the session whose task the note is on, as CCD tells an agent")
	cmd.RunE = run(func(cmd *cobra.Command, args []string) error {
		store, tree, err := at.open()
		if err != nil {
			return err
		}
		store.KeepExpired = true
		hasGoal := cmd.Flags().Changed("goal")
		hasNote := len(args) > 0 || !hasGoal
		note := strings.Join(args, " ")
		if hasNote && (len(args) == 0 || slices.Equal(args, []string{"-"})) {
			if note, err = readNote(cmd); err != nil {
				return err
			}
		}
		now := time.Now().UTC().Truncate(time.Millisecond)
		err = store.Update(func(h *handoff.Handoff) error {
			if hasGoal {
				if err := h.SetGoal(now, goal); err != nil || !hasNote {
					return err
				}
			}
			return h.AddNote(now, session, note)
		})
		if err == nil {
			cmd.Printf("Saved to the handoff for %s.\n", clientkit.PrintableLine(tree))
		}
		return err
	})
	return cmd
}

func readNote(cmd *cobra.Command) (string, error) {
	if file, ok := cmd.InOrStdin().(*os.File); ok && term.IsTerminal(int(file.Fd())) {
		cmd.PrintErrln("Type the note, then Ctrl-D on a line of its own.")
	}
	text := transform.NewReader(cmd.InOrStdin(), unicode.BOMOverride(encoding.UTF8Validator))
	data, err := io.ReadAll(io.LimitReader(text, maxStdinBytes+1))
	switch {
	case errors.Is(err, encoding.ErrInvalidUTF8):
		return "", errors.New("the note is not UTF-8; save it as UTF-8")
	case len(data) > maxStdinBytes:
		return "", fmt.Errorf("the note is far over the limit of %d bytes; put the detail in a file and name that", handoff.MaxNoteBytes)
	}
	return string(data), err
}
