// Package receipts selects stored receipts, and shows them to people.
package receipts

import (
	"context"
	"errors"
	"iter"
	"slices"
	"time"

	"github.com/lifeloop-dev/lifeloop/cli/internal/ledger"
	"github.com/lifeloop-dev/lifeloop/contract"
)

const followInterval = 100 * time.Millisecond

// A Query selects receipts. An empty field selects any.
type Query struct {
	Store ledger.Store
	// Dir is a folder of the project, and is ignored if Session is set.
	Dir     string
	Session string
	// Latest keeps only the session that was last written to.
	Latest bool

	Client string
	Host   string
	Status contract.Status
	Since  time.Time

	// OnDamage is told of each line that cannot be read.
	OnDamage func(error)
	// OnProgress, if set, is told how many sessions have been read.
	OnProgress func(done, total int)
}

// Sessions returns the sessions that may hold a match, oldest first.
func (q *Query) Sessions() ([]ledger.Session, error) {
	sessions, err := q.scope().Sessions()
	return q.narrow(sessions), err
}

func (q *Query) narrow(sessions []ledger.Session) []ledger.Session {
	if q.Latest {
		return sessions[max(0, len(sessions)-1):]
	}
	if q.Since.IsZero() {
		return sessions
	}
	return slices.DeleteFunc(slices.Clone(sessions), func(s ledger.Session) bool { return s.Written().Before(q.Since) })
}

func (q *Query) scope() ledger.Scope {
	switch {
	case q.Session != "":
		return q.Store.Named(q.Session)
	case q.Dir == "":
		return q.Store.All()
	}
	return q.Store.Around(q.Dir)
}

// Each calls visit for every match, a session at a time, until it fails. The
// entry is overwritten once visit returns.
func (q *Query) Each(visit func(*ledger.Entry) error) error {
	sessions, err := q.Sessions()
	for i := 0; err == nil && i < len(sessions); i++ {
		q.progress(i, len(sessions))
		err = q.read(sessions[i].Entries(), visit)
	}
	return err
}

// Follow is like [Query.Each], and then visits new matches until ctx ends. It
// takes up sessions that begin later.
func (q *Query) Follow(ctx context.Context, visit func(*ledger.Entry) error) error {
	watch, err := q.scope().Watch(q.narrow)
	if err != nil {
		return err
	}
	defer watch.Close()
	for {
		if err := q.read(watch.Poll(), visit); err != nil {
			return err
		}
		select {
		case <-ctx.Done():
			return nil
		case <-time.After(followInterval):
		}
	}
}

// Find returns the newest entry that wanted accepts, or nil.
func (q *Query) Find(wanted func(*contract.LifecycleReceipt) bool) (found *ledger.Entry, err error) {
	sessions, err := q.Sessions()
	for i := len(sessions) - 1; err == nil && found == nil && i >= 0; i-- {
		q.progress(len(sessions)-1-i, len(sessions))
		err = q.read(sessions[i].Entries(), func(entry *ledger.Entry) error {
			if wanted(&entry.Receipt) {
				found = new(*entry)
			}
			return nil
		})
	}
	return found, err
}

func (q *Query) progress(done, total int) {
	if q.OnProgress != nil {
		q.OnProgress(done, total)
	}
}

func (q *Query) read(entries iter.Seq2[ledger.Entry, error], visit func(*ledger.Entry) error) error {
	var entry ledger.Entry // one for all, since it goes to the heap
	var err error
	for entry, err = range entries {
		if _, damaged := errors.AsType[*ledger.LineError](err); damaged {
			q.OnDamage(err)
			continue
		}
		if err == nil && q.matches(&entry.Receipt) {
			err = visit(&entry)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (q *Query) matches(receipt *contract.LifecycleReceipt) bool {
	return (q.Client == "" || receipt.ClientID == q.Client) &&
		(q.Host == "" || receipt.AdapterID == q.Host) &&
		(q.Status == "" || receipt.Status == q.Status) &&
		int64(receipt.AtEpochS) >= q.Since.Unix()
}
