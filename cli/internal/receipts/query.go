// Package receipts selects stored receipts, and shows them to people.
package receipts

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/lifeloop-dev/lifeloop/cli/internal/ledger"
	"github.com/lifeloop-dev/lifeloop/contract"
)

const followInterval = 250 * time.Millisecond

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
}

// Sessions returns the sessions that may hold a match, oldest first.
func (q *Query) Sessions() ([]ledger.Session, error) {
	sessions, err := q.inScope()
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

func (q *Query) inScope() ([]ledger.Session, error) {
	switch {
	case q.Session != "":
		return q.Store.SessionsNamed(q.Session)
	case q.Dir == "":
		return q.Store.Sessions()
	}
	return q.Store.SessionsAround(q.Dir)
}

// Each calls visit for every match, a session at a time, until it fails.
func (q *Query) Each(visit func(*ledger.Entry) error) error {
	sessions, err := q.Sessions()
	for i := 0; err == nil && i < len(sessions); i++ {
		err = q.read(sessions[i], &ledger.Cursor{}, visit)
	}
	return err
}

// Follow is like [Query.Each], and then visits new matches until ctx ends. It
// takes up sessions that begin later.
func (q *Query) Follow(ctx context.Context, visit func(*ledger.Entry) error) error {
	sessions, err := q.inScope()
	cursors := map[string]*ledger.Cursor{}
	for _, session := range sessions {
		cursors[session.Key] = session.End()
	}
	for _, session := range q.narrow(sessions) {
		delete(cursors, session.Key)
	}
	for ; err == nil; sessions, err = q.inScope() {
		for _, session := range sessions {
			if cursors[session.Key] == nil {
				cursors[session.Key] = &ledger.Cursor{}
			}
			if err := q.read(session, cursors[session.Key], visit); err != nil {
				return err
			}
		}
		select {
		case <-ctx.Done():
			return nil
		case <-time.After(followInterval):
		}
	}
	return err
}

// Find returns the newest entry that wanted accepts, or nil.
func (q *Query) Find(wanted func(*contract.LifecycleReceipt) bool) (found *ledger.Entry, err error) {
	sessions, err := q.Sessions()
	for i := len(sessions) - 1; err == nil && found == nil && i >= 0; i-- {
		err = q.read(sessions[i], &ledger.Cursor{}, func(entry *ledger.Entry) error {
			if wanted(&entry.Receipt) {
				found = entry
			}
			return nil
		})
	}
	return found, err
}

func (q *Query) read(session ledger.Session, cursor *ledger.Cursor, visit func(*ledger.Entry) error) error {
	for entry, err := range session.EntriesAfter(cursor) {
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
