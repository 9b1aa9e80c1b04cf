package client

import (
	"slices"
	"time"

	"github.com/lifeloop-dev/lifeloop/clients/fixity/internal/memory"
)

const (
	outdatedNotice = "Fixity's profile here is an old one, with which it now learns only a choice of tool. It still tells what it has. " +
		"To learn rules and fixes, save the output of `lifeloop-fixity profile` over it, and install it again with `lifeloop asset preview`."
	// remindAfter makes up for a notice that went to a headless run.
	remindAfter = 30 * 24 * time.Hour
)

// isOutdated reports whether the call comes through a profile on lifeloop.v0.2.
func (c *call) isOutdated() bool { return !c.takesLessons() && c.budgeted && c.tracked() }

// showsNotices reports whether a notice at a turn's end reaches the user. Such a
// profile is sent no receipt that would tell.
func (c *call) showsNotices() bool {
	return !slices.Contains([]string{"copilot", "hermes", "kimi"}, c.request.AdapterID)
}

func (c *call) notifiesOutdated() bool { return c.isOutdated() && c.endsFrame() && c.showsNotices() }

// remind says that the profile is outdated, unless that was said lately. say reports whether it had room.
func (c *call) remind(store *memory.Store, say func(string) bool) error {
	// Each harness has its own install, and a record in place of a session's.
	said, err := store.Session(memory.Digest("outdated", c.request.AdapterID))
	if err != nil || c.readOnly || c.now.Sub(time.Unix(said.Last, 0)) < remindAfter || !say(outdatedNotice) {
		return err
	}
	said.Last = c.now.Unix()
	return store.PutSession(said)
}
