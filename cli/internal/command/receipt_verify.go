package command

import (
	"fmt"
	"io"
	"time"

	"github.com/spf13/cobra"

	"github.com/lifeloop-dev/lifeloop/cli/internal/screen"
	"github.com/lifeloop-dev/lifeloop/cli/internal/verify"
)

func newReceiptVerifyCommand(app *app) *cobra.Command {
	var selected selection
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "verify",
		Short: "Look for each delivery in the harness's own transcript",
		Long: `Verify looks for each delivery of this project's latest session in the harness's
own transcript, in the record that the model is given.

  whole         the text is there, byte for byte
  cut           only part of it is there
  absent        the model replied later, and the text is not there
  unverifiable  no transcript, no later reply yet, or an unreadable line

It exits 1 if any is cut or absent.`,
		Example: "  lifeloop receipt verify\n  lifeloop receipt verify --all --client notes --json",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			query, err := selected.query(app, cmd)
			if err != nil {
				return err
			}
			out, session, failed := cmd.OutOrStdout(), "", false
			progress := startReading(cmd, query)
			err = verify.Each(query, beside(cmd, progress, func(result verify.Result) error {
				first := result.SessionID != session
				session, failed = result.SessionID, failed || result.Verdict == verify.Cut || result.Verdict == verify.Absent
				if asJSON {
					return screen.JSON(out).Encode(result)
				}
				return printVerdict(out, result, first)
			}))
			progress.Stop()
			switch {
			case err != nil:
				return err
			case failed:
				return errReported
			case session == "":
				fmt.Fprintln(cmd.ErrOrStderr(), "No delivery to verify. `lifeloop receipt list` shows what each call did.")
			}
			return nil
		},
	}
	selected.register(app, cmd)
	cmd.Flags().BoolVar(&asJSON, "json", false, "print one result a line")
	return cmd
}

func printVerdict(out io.Writer, result verify.Result, first bool) error {
	palette := screen.PaletteFor(out)
	at := time.Unix(int64(result.AtEpochS), 0)
	text := ""
	if first {
		text = palette.Bold(screen.Line(fmt.Sprintf("%s session %s, %s", result.AdapterID, result.SessionID, at.Format(time.DateOnly)))) + "\n"
	}
	paint := palette.Bad
	switch result.Verdict {
	case verify.Whole:
		paint = palette.Good
	case verify.Unverifiable:
		paint = palette.Warn
	}
	text += fmt.Sprintf("%s  %-17s  %-20s  %6d bytes  %s\n",
		at.Format(time.TimeOnly), result.Event, screen.Line(result.ClientID), result.RenderedBytes, paint(string(result.Verdict)))
	if result.Reason != "" {
		text += screen.Wrap("          ", result.Reason)
	}
	_, err := io.WriteString(out, text)
	return err
}
