package command

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/lifeloop-dev/lifeloop/cli/internal/receipts"
	"github.com/lifeloop-dev/lifeloop/cli/internal/screen"
	"github.com/lifeloop-dev/lifeloop/contract"
)

func newReceiptCommand(app *app) *cobra.Command {
	return group("receipt", "Read what was delivered, and what was not", "  lifeloop receipt list",
		newReceiptListCommand(app),
		newReceiptShowCommand(app),
		newReceiptVerifyCommand(app),
		newReceiptStatsCommand(app),
		newReceiptPruneCommand(app),
	)
}

// A selection is the flags that choose receipts.
type selection struct {
	session, client, host, status string
	since                         age
	all                           bool
}

func (s *selection) register(app *app, cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringVar(&s.session, "session", "", "only the session with this `id`, in any project")
	flags.StringVar(&s.client, "client", "", "only the client with this `id`")
	flags.StringVar(&s.host, "host", "", "only this `harness`")
	flags.StringVar(&s.status, "status", "", "only this `status`, such as failed")
	flags.Var(&s.since, "since", "only those newer than this, such as 90m or 7d")
	flags.BoolVar(&s.all, "all", false, "every session of every project")
	completeHost(cmd)
	completeSession(app, cmd)
	var statuses []string
	for _, status := range contract.Status("").Values() {
		statuses = append(statuses, string(status))
	}
	_ = cmd.RegisterFlagCompletionFunc("status", cobra.FixedCompletions(statuses, cobra.ShellCompDirectiveNoFileComp))
}

// query selects among this project's sessions, unless the flags say otherwise.
// With no flag at all, it takes the latest.
func (s *selection) query(app *app, cmd *cobra.Command) (*receipts.Query, error) {
	query := &receipts.Query{
		Session: s.session, Client: s.client, Host: s.host, Status: contract.Status(s.status), Latest: *s == selection{},
		OnDamage: func(err error) {
			fmt.Fprintln(cmd.ErrOrStderr(), "lifeloop: skipped a line: "+screen.Line(err.Error()))
		},
	}
	if known := query.Status.Values(); s.status != "" && !slices.Contains(known, query.Status) {
		return nil, usageError("%w", screen.Unknown("status", query.Status, known))
	}
	if _, err := lookupHost(s.host); s.host != "" && err != nil {
		return nil, err
	}
	if s.since > 0 {
		query.Since = time.Now().Add(-time.Duration(s.since))
	}
	var err error
	if query.Store, err = app.store(); err == nil && !s.all {
		query.Dir, err = os.Getwd()
	}
	return query, err
}

// startReading shows the progress of a query, until the caller stops it.
func startReading(cmd *cobra.Command, query *receipts.Query) *screen.Progress {
	progress := screen.StartProgress(cmd.ErrOrStderr(), "reading")
	onDamage := query.OnDamage
	query.OnDamage = func(err error) { progress.Aside(func() { onDamage(err) }) }
	query.OnProgress = progress.Set
	return progress
}

// beside keeps the progress line out of what show prints, where they share a terminal.
func beside[T any](cmd *cobra.Command, progress *screen.Progress, show func(T) error) func(T) error {
	if !screen.IsTerminal(cmd.OutOrStdout()) {
		return show
	}
	return func(value T) (err error) {
		progress.Aside(func() { err = show(value) })
		return err
	}
}

// explainEmpty says where to look when a selection holds nothing.
func (s *selection) explainEmpty(cmd *cobra.Command) {
	message := "No receipts match."
	if *s == (selection{}) {
		message = "No receipts from this project. Try --all, or `lifeloop doctor` to see why."
	}
	fmt.Fprintln(cmd.ErrOrStderr(), message)
}

// completeSession offers the project's latest sessions for a --session flag.
func completeSession(app *app, cmd *cobra.Command) {
	_ = cmd.RegisterFlagCompletionFunc("session", func(cmd *cobra.Command, _ []string, _ string) (ids []string, _ cobra.ShellCompDirective) {
		query, err := (&selection{}).query(app, cmd)
		if err != nil {
			return nil, cobra.ShellCompDirectiveError
		}
		query.Latest = false
		sessions, _ := query.Sessions() // with none, nothing is offered
		for _, session := range slices.Backward(sessions[max(0, len(sessions)-20):]) {
			for entry := range session.Entries() {
				if id := entry.Receipt.HarnessSessionID; id != "" && id == screen.Line(id) {
					ids = append(ids, cobra.CompletionWithDesc(id, screen.Line(entry.Receipt.AdapterID)+", "+session.Written().Format(time.DateTime)))
				}
				break
			}
		}
		return ids, cobra.ShellCompDirectiveNoFileComp | cobra.ShellCompDirectiveKeepOrder
	})
}

// An age is a flag's duration, which may be in days.
type age time.Duration

func (a *age) Set(text string) error {
	parsed, err := time.ParseDuration(text)
	if number, ok := strings.CutSuffix(text, "d"); ok {
		var days uint64
		days, err = strconv.ParseUint(number, 10, 16)
		parsed = time.Duration(days) * 24 * time.Hour
	}
	if err != nil || parsed < 0 {
		return errors.New("give an age such as 90m, 12h or 7d")
	}
	*a = age(parsed)
	return nil
}

func (a *age) String() string {
	if *a == 0 {
		return ""
	}
	return time.Duration(*a).String()
}

func (*age) Type() string { return "age" }
