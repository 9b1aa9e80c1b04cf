package ledger

import (
	"io/fs"
	"iter"
	"maps"
	"os"
	"runtime"
	"slices"
)

// What one poll looks at, however many sessions there are.
const (
	activeSessions = 16  // the last to change
	sweptSessions  = 200 // of all, in turn
)

// pollsPerListing bounds the wait for a new session where a folder's time is too
// coarse to show it.
const pollsPerListing = 50

// A Watch finds the receipts that a scope gains, even if its sessions or the whole
// store are deleted and made again.
type Watch struct {
	scope   Scope
	folders []watchedFolder
	// settling is set for a poll after a folder changed, since a session's
	// folder is made just before its ledger.
	settling bool

	known  map[string]*watched
	active []*watched // oldest first; their files are held open
	unseen []string   // the keys that are left in this sweep
	polls  int
}

type watchedFolder struct {
	path string
	info fs.FileInfo
}

type watched struct {
	Session
	info  fs.FileInfo // as of the last read
	files [2]watchedFile
}

// Watch starts at the end of each session, but for those that replay picks from
// the scope's [Scope.Sessions]. The caller closes it.
func (s Scope) Watch(replay func([]Session) []Session) (*Watch, error) {
	sessions, folders, err := s.nearest()
	if err != nil {
		return nil, err
	}
	s.folders = folders
	w := &Watch{scope: s, known: map[string]*watched{}}
	for _, path := range slices.Concat(folders, s.store.All().folders) {
		w.folders = append(w.folders, watchedFolder{path: path})
	}
	for _, session := range replay(sessions) {
		w.add(session)
	}
	for _, session := range sessions {
		if w.known[session.Key] == nil {
			skipped := w.add(session)
			skipped.info = session.stat()
			for i := range skipped.files {
				skipped.files[i].skipToEnd()
			}
			w.activate(skipped)
		}
	}
	w.settling = true
	return w, nil
}

// Close lets go of the files.
func (w *Watch) Close() {
	for _, session := range w.active {
		session.close()
	}
}

// Poll yields new receipts, as [Session.Entries] does. Those of a new or active
// session come at once, and those of a long idle one when the sweep reaches it.
func (w *Watch) Poll() iter.Seq2[Entry, error] {
	return func(yield func(Entry, error) bool) {
		due, err := w.due()
		if err != nil {
			yield(Entry{}, err)
			return
		}
		var changed []*watched
		var others []Session
		for _, session := range due {
			info := session.stat()
			switch {
			case unchanged(session.info, info):
			case slices.Contains(w.active, session):
				changed = append(changed, session)
			default:
				others = append(others, session.Session)
			}
			session.info = info
		}
		// The active go first, since reading the others may close their files.
		for _, session := range byAge(others) {
			changed = append(changed, w.known[session.Key])
		}
		for _, session := range changed {
			if !w.read(session, yield) {
				return
			}
		}
	}
}

// due returns the sessions to look at in this poll.
func (w *Watch) due() ([]*watched, error) {
	everything := w.settling
	w.settling = false
	for i, folder := range w.folders {
		info, _ := os.Stat(folder.path) // a folder that is not there is a state like any other
		if !unchanged(folder.info, info) {
			w.folders[i].info, w.settling, everything = info, true, true
		}
	}
	if w.polls++; everything || w.polls%pollsPerListing == 0 {
		if err := w.list(); err != nil {
			return nil, err
		}
	}
	if everything || len(w.unseen) == 0 {
		w.unseen = slices.Collect(maps.Keys(w.known))
	}
	count := len(w.unseen)
	if !everything {
		count = min(count, sweptSessions)
	}
	due := slices.Clone(w.active)
	for _, key := range w.unseen[:count] {
		if session := w.known[key]; session != nil {
			due = append(due, session)
		}
	}
	w.unseen = w.unseen[count:]
	return due, nil
}

// list takes up new sessions, and forgets those that are gone.
func (w *Watch) list() error {
	for key, session := range w.known {
		if session.info == nil && !slices.Contains(w.active, session) {
			delete(w.known, key)
		}
	}
	for _, folder := range w.scope.folders {
		sessions, err := w.scope.list(folder)
		if err != nil {
			return err
		}
		for _, session := range sessions {
			if w.known[session.Key] == nil {
				w.add(session)
			}
		}
	}
	return nil
}

func (w *Watch) add(session Session) *watched {
	added := &watched{Session: session}
	added.files[0].path, added.files[1].path = session.path(sequencedFile), session.path(unsequencedFile)
	w.known[session.Key] = added
	return added
}

func (w *Watch) read(session *watched, yield func(Entry, error) bool) bool {
	defer w.activate(session)
	return session.files[0].read(yield) && session.files[1].read(yield)
}

func (w *Watch) activate(session *watched) {
	w.active = append(slices.DeleteFunc(w.active, func(other *watched) bool { return other == session }), session)
	if len(w.active) > activeSessions {
		w.active[0].close()
		w.active = w.active[1:]
	}
	if runtime.GOOS == "windows" { // where an open file cannot be deleted
		session.close()
	}
}

func (w *watched) close() {
	w.files[0].close()
	w.files[1].close()
}

func unchanged(before, after fs.FileInfo) bool {
	if before == nil || after == nil {
		return before == after
	}
	return os.SameFile(before, after) && before.Size() == after.Size() && before.ModTime().Equal(after.ModTime())
}
